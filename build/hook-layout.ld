/* Sets aside the code that an ordinary tool call never runs, so that the call maps fewer pages.
   The patterns name only crates and modules, which every compiler spells alike. */
SECTIONS {
  .text.rare : {
    *sqlite3.o(.text*) *libc.a:*printf*(.text*) *libc.a:*scanf*(.text*) *libc.a:*conv*(.text*)
    *libc.a:mem*-sse*(.text*) *libc.a:str*-sse*(.text*) *libc.a:*-rtm.o(.text*)
    *(.text.*yaml* .text.*toml* .text.*regex* .text.*rayon* .text.*rusqlite* .text.*pulldown*)
    *(.text.*gimli* .text.*addr2line* .text.*backtrace_rs* .text.*demangle* .text.*miniz*)
    *(.text.*5slice4sort* .text.*fmt..Debug* .text.*jiff*strtime* .text.*jiff*friendly*)
    *(.text.*core3ops6claims* .text.*core3ops9worktrees* .text.*core3ops10hand_edits*)
    *(.text.*syntaur_core*usage* .text.*syntaur_core*derived* .text.*syntaur_core*Brief*)
    *(.text.*syntaur_core*process* .text.*syntaur_core*changes* .text.*syntaur_core*inspector*)
    *(.text.*5shell6inline* .text.*5shell10powershell* .text.*5shell3zsh*)
  }
} INSERT AFTER .text;
