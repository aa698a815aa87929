import { Columns3, SearchX } from "lucide-preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { Empty, LoadFailure, Problems } from "../../components/basics";
import { NewButton } from "../../components/create";
import { useApi } from "../../lib/api";
import { useTitle } from "../../lib/hooks";
import { place } from "../../lib/router";
import type { Board } from "../../types.gen";
import { BoardColumn } from "./column";
import { Filters } from "./filters";
import { onBoardKey } from "./keyboard";
import {
  follow,
  followed,
  forgetPlaceUnless,
  keepUpWithCard,
  limit,
  notePlace,
  restorePlace,
} from "./place";

export function BoardPage() {
  useTitle("Board");
  const filter = place.value.searchParams.toString();
  const isFiltered = !!filter;
  forgetPlaceUnless(filter);
  const extent = new URLSearchParams({ limit: `${limit.value}`, keep: followed.value });
  const loaded = useApi<Board>(`/board?${filter}&${extent}`);
  const board = loaded.data;
  const shownFilter = loaded.path?.split("&limit=")[0] ?? "";
  useLayoutEffect(() => notePlace, []);
  useLayoutEffect(restorePlace, [shownFilter]);
  // On arrival the focus is given to the page, after which the card can have it back.
  useEffect(keepUpWithCard);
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
        data-scrolls="board"
        onFocusIn={(event) => follow((event.target as HTMLElement).dataset.card ?? followed.value)}
      >
        {board?.columns.map((column) => (
          <BoardColumn key={column.status} column={column} filter={shownFilter} />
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
