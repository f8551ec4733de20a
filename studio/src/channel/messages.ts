// Written by write_messages.py from verifier/studio/messages, which says what each means.

export interface Accept {
  readonly game: string;
  readonly accept: ReadonlyArray<string>;
  readonly because: string;
}

export interface AddFile {
  readonly path: string;
  readonly base64: string;
}

export interface Answer {
  readonly question: string;
  readonly comparison: Comparison;
  readonly often: Often | null;
}

export interface Area {
  readonly title: string;
  readonly shape: "single" | "lines" | "tiles" | "grid" | "players";
  readonly rows: ReadonlyArray<Row>;
  readonly left_out: number;
  readonly drawn: boolean;
}

export interface AskWhyNot {
  readonly seating: Seating;
  readonly bookmark: string;
  readonly viewer: number;
  readonly pieces: ReadonlyArray<number>;
}

export interface Box {
  readonly piece: number;
  readonly label: string;
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
  readonly round: boolean;
}

export interface Cell {
  readonly piece: number;
  readonly label: string;
  readonly heading: string;
  readonly text: string;
  readonly colour: string | null;
  readonly items: ReadonlyArray<Item>;
  readonly face_down: number;
  readonly changed: boolean;
}

export interface Check {
  readonly game: string;
}

export interface Checked {
  readonly findings: ReadonlyArray<Finding>;
  readonly verdicts: ReadonlyArray<Verdict>;
  readonly remarks: ReadonlyArray<string>;
  readonly progress: string;
}

export interface CompareReadings {
  readonly game: string;
  readonly questions: ReadonlyArray<string>;
}

export interface CompareVersions {
  readonly game: string;
  readonly since: "saved" | "commit";
}

export interface Comparison {
  readonly verdict: "differ" | "same" | "undecided";
  readonly message: string;
  readonly details: ReadonlyArray<string>;
  readonly sides: ReadonlyArray<Side>;
}

export interface ConfirmSentences {
  readonly game: string;
  readonly places: ReadonlyArray<Place> | null;
}

export interface CopySample {
  readonly name: string;
  readonly title: string;
}

export interface Drift {
  readonly change: string;
  readonly lines: ReadonlyArray<Line>;
  readonly sentences: ReadonlyArray<StaleSentence>;
}

export interface EditFile {
  readonly path: string;
  readonly text: string;
  readonly version: string;
  readonly author: string;
  readonly number: number;
}

export interface Edited {
  readonly taken: boolean;
  readonly file: File;
}

export interface Failure {
  readonly mistakes: ReadonlyArray<Mistake>;
}

export interface File {
  readonly path: string;
  readonly text: string;
  readonly version: string;
  readonly saved: string | null;
  readonly edited_from: string | null;
  readonly separator: string;
}

export interface Finding {
  readonly key: string;
  readonly kind: string;
  readonly headline: string;
  readonly details: ReadonlyArray<string>;
  readonly refusals: ReadonlyArray<Refusal>;
  readonly hint: string;
  readonly size: string;
  readonly quotes: ReadonlyArray<Quote>;
  readonly setup: Setup;
  readonly play: ReadonlyArray<string> | null;
  readonly loop: ReadonlyArray<string>;
  readonly other_play: ReadonlyArray<string> | null;
  readonly comparison: Comparison | null;
  readonly remedies: ReadonlyArray<Remedy>;
  readonly accept: ReadonlyArray<string>;
}

export interface GameFile {
  readonly path: string;
  readonly title: string;
  readonly unsaved: boolean;
}

export interface Hello {
}

export interface Item {
  readonly piece: number;
  readonly text: string;
  readonly colour: string | null;
  readonly copies: number;
}

export interface KeepExample {
  readonly setup: Setup;
  readonly bookmark: string;
}

export interface Line {
  readonly kind: "same" | "gone" | "new";
  readonly text: string;
}

export interface ListGames {
}

export interface ListSamples {
}

export interface ManualPage {
  readonly name: string;
  readonly title: string;
  readonly html: string;
}

export interface Mistake {
  readonly code: string;
  readonly message: string;
  readonly hint: string;
  readonly place: Place | null;
}

export interface Move {
  readonly call: string;
  readonly text: string;
  readonly kind: string;
  readonly sentence: string;
  readonly player: number;
  readonly parts: ReadonlyArray<Part>;
}

export interface OddsPage {
  readonly html: string;
  readonly csv: string;
  readonly progress: string;
}

export interface Often {
  readonly share: number;
  readonly text: string;
}

export interface Outline {
  readonly title: string;
  readonly files: ReadonlyArray<string>;
  readonly mistakes: ReadonlyArray<Mistake>;
  readonly settings: ReadonlyArray<Setting>;
  readonly questions: ReadonlyArray<Question>;
}

export interface OutlineGame {
  readonly game: string;
}

export interface Part {
  readonly pieces: ReadonlyArray<number>;
  readonly after: ReadonlyArray<number>;
}

export interface Passage {
  readonly place: Place;
  readonly lines: ReadonlyArray<Line>;
}

export interface Picture {
  readonly board: string;
  readonly svg: string;
  readonly width: number;
  readonly height: number;
  readonly boxes: ReadonlyArray<Box>;
}

export interface Place {
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

export interface Play {
  readonly seating: Seating;
  readonly bookmark: string;
  readonly viewer: number;
  readonly action: "look" | "take" | "go on" | "undo";
  readonly move: string;
}

export interface Print {
  readonly game: string;
  readonly what: "book" | "kit";
  readonly paper: string;
}

export interface Printed {
  readonly name: string;
  readonly base64: string;
  readonly warnings: ReadonlyArray<string>;
}

export interface Propose {
  readonly game: string;
  readonly proposal: string;
  readonly reading: string;
  readonly because: string;
}

export interface Question {
  readonly name: string;
  readonly text: string;
  readonly place: Place;
  readonly readings: ReadonlyArray<Reading>;
  readonly ruling: string | null;
  readonly because: string;
}

export interface Quote {
  readonly place: Place;
  readonly sentence: string;
  readonly code: string;
}

export interface ReadFile {
  readonly path: string;
}

export interface ReadManual {
}

export interface ReadWorkbook {
  readonly path: string;
}

export interface Reading {
  readonly name: string;
  readonly text: string;
}

export interface Refusal {
  readonly move: string;
  readonly reason: string;
  readonly sentence: string;
  readonly place: Place | null;
}

export interface Remark {
  readonly text: string;
  readonly place: Place | null;
}

export interface Remedy {
  readonly question: string;
  readonly asks: string;
  readonly reading: string;
  readonly text: string;
  readonly proposal: string;
}

export interface Replay {
  readonly setup: Setup;
  readonly play: ReadonlyArray<string>;
  readonly loop: ReadonlyArray<string>;
  readonly at: number | null;
  readonly viewer: number;
  readonly moves: ReadonlyArray<string>;
}

export interface Replayed {
  readonly steps: ReadonlyArray<Told>;
  readonly loop_from: number | null;
  readonly at: number;
  readonly scene: Scene;
  readonly marked: ReadonlyArray<number>;
  readonly ways: ReadonlyArray<Way>;
  readonly bookmark: string;
  readonly players: number;
  readonly has_secrets: boolean;
}

export interface ReviewSentences {
  readonly game: string;
}

export interface Rewrite {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

export interface Row {
  readonly heading: string;
  readonly seat: number;
  readonly cells: ReadonlyArray<Cell>;
}

export interface Rule {
  readonly game: string;
  readonly question: string;
  readonly reading: string;
  readonly because: string;
}

export interface RunLanguageServer {
  readonly game: string;
}

export interface Sample {
  readonly name: string;
  readonly shelf: "template" | "lesson" | "library";
  readonly title: string;
  readonly about: string;
  readonly players: string;
  readonly svg: string | null;
}

export interface SaveFile {
  readonly path: string;
  readonly version: string;
}

export interface Scene {
  readonly viewer: number;
  readonly picture: Picture | null;
  readonly areas: ReadonlyArray<Area>;
  readonly remark: string;
}

export interface Seating {
  readonly setup: Setup;
  readonly computers: ReadonlyArray<number>;
  readonly own_dice: boolean;
}

export interface Sentences {
  readonly is_tracked: boolean;
  readonly drifts: ReadonlyArray<Drift>;
  readonly doubts: ReadonlyArray<Remark>;
}

export interface Setting {
  readonly name: string;
  readonly label: string;
  readonly value: string;
  readonly values: ReadonlyArray<string>;
}

export interface SettleClash {
  readonly path: string;
  readonly text: string;
  readonly mine: string;
  readonly saved: string | null;
}

export interface Setup {
  readonly game: string;
  readonly version: "now" | "saved" | "commit";
  readonly size: string | null;
  readonly settings: Readonly<Record<string, string>>;
  readonly readings: Readonly<Record<string, string>>;
  readonly without: ReadonlyArray<string>;
}

export interface Sheet {
  readonly name: string;
  readonly rows: ReadonlyArray<ReadonlyArray<string>>;
}

export interface ShowBook {
  readonly game: string;
  readonly literal: boolean;
  readonly stale: ReadonlyArray<string>;
}

export interface Side {
  readonly name: string;
  readonly setup: Setup;
  readonly play: ReadonlyArray<string> | null;
  readonly facts: ReadonlyArray<string>;
  readonly moves: ReadonlyArray<string>;
}

export interface StaleSentence {
  readonly written: string;
  readonly text: string;
  readonly place: Place | null;
}

export interface Studio {
  readonly folder: string;
  readonly uri: string;
  readonly version: string;
}

export interface TellLanguageServer {
  readonly message: string;
}

export interface Told {
  readonly text: string;
  readonly player: number;
}

export interface Turn {
  readonly bookmark: string;
  readonly players: number;
  readonly has_secrets: boolean;
  readonly waits_for: "move" | "throw" | "computer" | "chance" | "handover" | "nothing";
  readonly due: number;
  readonly headline: string;
  readonly sentence: string;
  readonly hole: string;
  readonly note: string;
  readonly is_cut_short: boolean;
  readonly winners: ReadonlyArray<number>;
  readonly scene: Scene;
  readonly moves: ReadonlyArray<Move>;
  readonly refusals: ReadonlyArray<Refusal>;
  readonly log: ReadonlyArray<Told>;
  readonly can_undo: boolean;
}

export interface Verdict {
  readonly verdict: "proved" | "tried" | "accepted" | "failed";
  readonly text: string;
  readonly detail: string;
  readonly place: Place | null;
}

export interface Watch {
  readonly paths: ReadonlyArray<string>;
}

export interface Way {
  readonly text: string;
  readonly scene: Scene;
}

export interface WorkOutOdds {
  readonly setup: Setup;
  readonly play: string;
  readonly sweep: string;
}

export interface Calls {
  Accept: { with: Accept; result: Rewrite; news: null };
  AddFile: { with: AddFile; result: null; news: null };
  AskWhyNot: { with: AskWhyNot; result: ReadonlyArray<Refusal>; news: null };
  Check: { with: Check; result: Checked; news: Checked };
  CompareReadings: { with: CompareReadings; result: null; news: Answer };
  CompareVersions: { with: CompareVersions; result: Comparison | null; news: ReadonlyArray<Passage> };
  ConfirmSentences: { with: ConfirmSentences; result: Rewrite; news: null };
  CopySample: { with: CopySample; result: string; news: null };
  EditFile: { with: EditFile; result: Edited; news: null };
  Hello: { with: Hello; result: Studio; news: null };
  KeepExample: { with: KeepExample; result: Rewrite; news: null };
  ListGames: { with: ListGames; result: ReadonlyArray<GameFile>; news: null };
  ListSamples: { with: ListSamples; result: ReadonlyArray<Sample>; news: Sample };
  OutlineGame: { with: OutlineGame; result: Outline; news: null };
  Play: { with: Play; result: Turn; news: null };
  Print: { with: Print; result: Printed; news: null };
  Propose: { with: Propose; result: Rewrite; news: null };
  ReadFile: { with: ReadFile; result: File; news: null };
  ReadManual: { with: ReadManual; result: ReadonlyArray<ManualPage>; news: null };
  ReadWorkbook: { with: ReadWorkbook; result: ReadonlyArray<Sheet>; news: null };
  Replay: { with: Replay; result: Replayed; news: null };
  ReviewSentences: { with: ReviewSentences; result: Sentences; news: null };
  Rule: { with: Rule; result: Rewrite; news: null };
  RunLanguageServer: { with: RunLanguageServer; result: null; news: string };
  SaveFile: { with: SaveFile; result: File; news: null };
  SettleClash: { with: SettleClash; result: File; news: null };
  ShowBook: { with: ShowBook; result: string; news: null };
  TellLanguageServer: { with: TellLanguageServer; result: null; news: null };
  Watch: { with: Watch; result: null; news: string };
  WorkOutOdds: { with: WorkOutOdds; result: OddsPage; news: OddsPage };
}
