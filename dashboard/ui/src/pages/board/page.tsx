import { Columns3, SearchX } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Empty, LoadFailure, Problems } from "../../components/basics";
import { NewButton } from "../../components/create";
import { useApi } from "../../lib/api";
import { useTitle } from "../../lib/hooks";
import { place } from "../../lib/router";
import type { Board } from "../../types.gen";
import { BoardColumn } from "./column";
import { Filters } from "./filters";
import { keepFocus, onBoardKey } from "./keyboard";

const PAGE = 40;

export function BoardPage() {
  useTitle("Board");
  const [limit, setLimit] = useState(PAGE);
  const query = new URLSearchParams(place.value.search);
  const isFiltered = query.size > 0;
  query.set("limit", `${limit}`);
  const loaded = useApi<Board>(`/board?${query}`);
  const board = loaded.data;
  const focused = useRef("");
  useLayoutEffect(() => keepFocus(focused.current));
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => board && onBoardKey(event, board);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [board]);
  const isEmpty = board?.columns.every((column) => !column.total);
  return (
    <div class="board-page">
      <h1 class="unseen">Board</h1>
      <Filters assignees={board?.assignees ?? []} />
      <LoadFailure loaded={loaded} />
      <Problems problems={board?.problems.slice(0, 3)} />
      <div
        class={isEmpty ? "board bare" : "board"}
        onFocusIn={(event) => {
          focused.current = (event.target as HTMLElement).dataset.card ?? "";
        }}
      >
        {board?.columns.map((column) => (
          <BoardColumn key={column.status} column={column} onMore={() => setLimit(limit + PAGE)} />
        ))}
      </div>
      {isEmpty &&
        (isFiltered ? (
          <Empty
            icon={SearchX}
            title="No assignment matches"
            text="Try fewer words, or clear the filters."
          />
        ) : (
          <Empty
            icon={Columns3}
            title="No assignments yet"
            text="Each assignment is a card. Cards move as agents work, and you can drag them too."
          >
            <NewButton kind="assignment" />
          </Empty>
        ))}
    </div>
  );
}
