/** What the game calls on its page. */
declare var retickPage: {
  link(): string;
  rememberMatch(relay: string | undefined, room: string, name: string | undefined, spectates: boolean): void;
  forgetMatch(): void;
  showGame(): void;
  fail(title: string, text: string): void;
  isAudible(): boolean;
  reportError(text: string): void;
  reportSummary(json: string): void;
  finish(exit: number): void;
};

/** How a run ended, for tests. */
declare var retickResult: { exit: number; summary: unknown; error: string | null } | undefined;
