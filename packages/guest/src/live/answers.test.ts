import { expect, test } from "vitest";
import { withoutAnswers } from "./answers.ts";

const passed = (text) => withoutAnswers(Buffer.from(text)).toString();

test.each(["[?62;4c", "[>1;95;0c", "[12;40R", "[0n", "[?2026;2$y", "[?1u", "]11;rgb:00/00/00\x07", "P>|XTerm\x1b\\"])(
  "a terminal's answer %j is dropped",
  (answer) => expect(passed(`a\x1b${answer}é`)).toBe("aé"),
);

test.each(["", "[A", "[1;5C", "OP", "[15~", "[97;5u", "[<0;3;4M", "[200~text\x1b[201~", "[I", "]", "P"])(
  "the key %j is passed on",
  (key) => expect(passed(`\x1b${key}`)).toBe(`\x1b${key}`),
);
