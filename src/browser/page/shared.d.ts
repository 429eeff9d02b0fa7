// What Rust puts before the scripts, and what passes between the two worlds.

/** `src/matching/generated_id.regex` */
declare const GENERATED_ID: RegExp;

/** The timers of one piece of the page's code, its sockets to one service, or the handling of an answer. Times are `performance.now()`. */
interface Task {
  kind: "timeout" | "interval" | "frame" | "socket" | "answer";
  code: string;
  /** What it is known by from run to run: its `code`, with the delay if that code has other timers. */
  sign: string;
  delay: number;
  pending: number;
  /** When it began to repeat without a break. */
  began: number;
  /** When it was last set, opened or sent on. */
  armed: number;
  /** It was last set by its own callback. */
  isLoop: boolean;
  /** The code of the tasks that have set it. */
  setBy: string[];
  /** The start and end of its first and latest callbacks or messages. */
  runs: [number, number][];
}
