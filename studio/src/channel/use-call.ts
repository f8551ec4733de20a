/** Keeps the answer to a call up to date for as long as a component shows it. */

import { useEffect, useRef, useState } from "preact/hooks";
import { call, connection, mistakesOf, type Name } from "./channel";
import type { Calls, Mistake } from "./messages";

interface State<N extends Name> {
  /** The last that arrived. It stays while a newer one is worked out. */
  result?: Calls[N]["result"];
  news?: Calls[N]["news"];
  mistakes?: readonly Mistake[];
  stopped?: boolean;
  /** What the state is the answer to. */
  key?: string;
  busy?: boolean;
}

export interface Asked<N extends Name> extends State<N> {
  busy: boolean;
  stop(): void;
  again(): void;
}

interface Options<N extends Name> {
  /** The call is made again whenever this changes. */
  revision?: number | string;
  /** No call is begun while this is false. One that is under way goes on. */
  wanted?: boolean;
  /** Milliseconds to wait for a further change, before any call but the first. */
  delay?: number;
  onNews?(news: Calls[N]["news"]): void;
}

export function useCall<N extends Name>(
  name: N,
  fields: Calls[N]["with"],
  { revision = 0, wanted = true, delay = 0, onNews }: Options<N> = {},
): Asked<N> {
  const [state, setState] = useState<State<N>>({});
  const [attempt, setAttempt] = useState(0);
  const running = useRef<{ key: string; control: AbortController } | null>(null);
  const key = JSON.stringify([fields, revision, attempt, connection.value]);

  useEffect(() => () => running.current?.control.abort(), []);

  useEffect(() => {
    if (running.current?.key === key) return;
    const wait = running.current ? delay : 0;
    running.current?.control.abort();
    if (running.current) running.current.key = "";
    if (!wanted || !connection.value) return;
    const control = new AbortController();
    const update = (change: State<N>) => control.signal.aborted || setState((old) => ({ ...old, ...change }));
    running.current = { key, control };
    update({ key, busy: true, stopped: false, news: undefined });
    const hear = (news: Calls[N]["news"]) => {
      onNews?.(news);
      update({ news, mistakes: undefined });
    };
    setTimeout(() => {
      call(name, fields, { signal: control.signal, onNews: hear }).then(
        (result) => update({ result, mistakes: undefined, busy: false }),
        (error) => update({ mistakes: mistakesOf(error), busy: false }),
      );
    }, wait);
  }, [key, wanted]);

  const isCurrent = state.key === key;
  return {
    ...state,
    news: isCurrent ? state.news : undefined,
    stopped: isCurrent && state.stopped,
    busy: !isCurrent || Boolean(state.busy),
    stop() {
      running.current?.control.abort();
      setState((old) => ({ ...old, busy: false, stopped: true }));
    },
    again: () => setAttempt((count) => count + 1),
  };
}
