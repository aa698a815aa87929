interface:
  display_name: "Syntaur"
  short_description: "Claim an assignment and stay within it"
  default_prompt: "Show how my Syntaur missions stand, and what is ready to grab in this project."

policy:
  allow_implicit_invocation: true
