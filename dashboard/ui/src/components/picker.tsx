import { Search } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { closeDialog, Dialog } from "./overlays";

export interface Choice {
  id: string;
  name: string;
  icon: ComponentChildren;
  note?: string;
  /** The server already found that it matches. */
  isMatch?: boolean;
  pick: () => void;
}

interface Props {
  name: string;
  choices: Choice[];
  onSearch?: (text: string) => void;
  /** The text that `choices` answer, where a search has to catch up with the typing. */
  answered?: string;
}

const SHOWN = 30;

/** A list to choose from, by typing, arrows and Enter. */
export function Picker({ name, choices, onSearch, answered }: Props) {
  const [text, setText] = useState("");
  const [wanted, setWanted] = useState(0);
  const matches = (choice: Choice) =>
    choice.isMatch ||
    `${choice.name} ${choice.note ?? ""}`.toLowerCase().includes(text.toLowerCase());
  const shown = choices.filter(matches).slice(0, SHOWN);
  const at = Math.min(wanted, shown.length - 1);
  useEffect(() => {
    document.getElementById(`choice-${at}`)?.scrollIntoView({ block: "nearest" });
  }, [at]);

  const isCurrent = (answered ?? text) === text;
  const [isEntered, setEntered] = useState(false);
  useLayoutEffect(() => {
    if (!isEntered || !isCurrent) return;
    setEntered(false);
    pick(shown[at]);
  }, [isEntered, isCurrent]);

  function pick(choice?: Choice) {
    if (!choice) return;
    closeDialog();
    choice.pick();
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setWanted((at + step + shown.length) % Math.max(shown.length, 1));
    else if (event.key === "Enter" && isCurrent) pick(shown[at]);
    else if (event.key === "Enter") setEntered(true);
    else return;
    event.preventDefault();
  }
  return (
    <Dialog name={name} isLight>
      <div class="picker-search">
        <Search />
        <input
          type="text"
          role="combobox"
          aria-label={name}
          aria-expanded={shown.length > 0}
          aria-controls="choices"
          aria-activedescendant={shown.length ? `choice-${at}` : undefined}
          placeholder={name}
          value={text}
          onKeyDown={onKeyDown}
          onInput={({ currentTarget: { value } }) => {
            setText(value);
            setWanted(0);
            setEntered(false);
            onSearch?.(value);
          }}
        />
      </div>
      <div id="choices" class="choices" role="listbox" aria-label="Choices" hidden={!shown.length}>
        {shown.map((choice, index) => (
          <button
            key={choice.id}
            id={`choice-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            onPointerMove={() => setWanted(index)}
            onClick={() => pick(choice)}
          >
            <span class="with-icon" aria-hidden="true">
              {choice.icon}
            </span>
            <span class="clip">{choice.name}</span>
            <span class="muted clip">{choice.note}</span>
          </button>
        ))}
      </div>
      {!shown.length && <p class="blank">Nothing matches.</p>}
    </Dialog>
  );
}
