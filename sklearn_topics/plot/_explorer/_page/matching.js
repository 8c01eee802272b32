// Finds the words that a search names, and the topics that use them or go by that name.
import { percent, quoted } from "./format.js";
import { model, shownLevel, state, topicsOfWord } from "./state.js";
import { nameOf } from "./work.js";

const MAX_PHRASE_WORDS = 4;
const MAX_UNSPACED_LENGTH = 8;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
// "+" and "#" belong to their word: C++ is not C.
const OUTER_PUNCTUATION = /^[^\p{L}\p{N}]+|(?:'s)?[^\p{L}\p{N}\p{M}+#]*$/gu;
const INNER_PUNCTUATION = /[^\p{L}\p{N}\p{M}+#']+/u;

/** Case, accents and the mark that joins the words of a phrase do not matter. */
export const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[\s_]+/g, " ")
    .trim();

let spellings;

/** A map from folded spellings to the words that have them, most frequent first. */
export function wordsBySpelling() {
  spellings ??= Map.groupBy(model.words.keys(), (word) => fold(model.words[word]));
  return spellings;
}

function wordSpelled(text) {
  const words = wordsBySpelling().get(fold(text));
  return words?.find((word) => model.words[word] === text.toLowerCase()) ?? words?.[0];
}

/** The same, whatever punctuation surrounds the text. */
function wordIn(text) {
  const bare = text.replaceAll("’", "'").replace(OUTER_PUNCTUATION, "");
  const unquoted = text.replace(/^["“(]+|["”),.;:!?]+$/g, "");
  return wordSpelled(text) ?? wordSpelled(unquoted) ?? wordSpelled(bare);
}

/** Read parts from the left, each time taking the longest run of them that is a known word. */
function longestWords(parts, joint, maxRun, readUnknown) {
  const terms = [];
  for (let start = 0; start < parts.length; ) {
    let size = Math.min(maxRun, parts.length - start);
    const word = () => wordIn(parts.slice(start, start + size).join(joint));
    while (size > 1 && word() === undefined) {
      size -= 1;
    }
    terms.push(...(word() === undefined ? readUnknown(parts[start]) : [word()]));
    start += size;
  }
  return terms;
}

/** The terms in a run of text that has no spaces and is no word itself. */
function termsWithin(text) {
  const parts = text.split(INNER_PUNCTUATION).filter(Boolean);
  if (parts.length > 1) {
    const joined = wordIn(parts.join(""));
    return joined === undefined
      ? longestWords(parts, " ", MAX_PHRASE_WORDS, termsWithin)
      : [joined];
  }
  const terms = UNSPACED.test(text)
    ? longestWords([...parts[0]], "", MAX_UNSPACED_LENGTH, (character) => [character])
    : [];
  return terms.some(Number.isInteger) ? terms : [parts[0] ?? text];
}

/** The search as the numbers of known words, and the text of unknown ones. */
function termsOf(search) {
  const exact = model.words.indexOf(search);
  const parts = search.split(/\s+/).filter(Boolean);
  return exact < 0 ? longestWords(parts, " ", MAX_PHRASE_WORDS, termsWithin) : [exact];
}

/** Each topic that uses all the words, with its smallest share of any of them. */
function sharesOfAll(spreads) {
  const shares = new Map();
  for (const topic of spreads[0]?.keys() ?? []) {
    const parts = spreads.map((spread) => spread.get(topic) ?? 0);
    // On an axis, the words must lie on the same side.
    const side = Math.sign(parts[0]);
    if (parts.every((part) => side * part > 0)) {
      shares.set(topic, side * Math.min(...parts.map(Math.abs)));
    }
  }
  return shares;
}

/** Each topic that uses any of the words, with its largest share of one. */
const sharesOfAny = (spreads) =>
  new Map(spreads.flatMap((spread) => [...spread]).sort(([, a], [, b]) => a * a - b * b));

/** The topics whose name holds the search: as a whole, or else at the start of a word. */
function topicsNamed(search) {
  const plain = (text) => ` ${fold(text).split(INNER_PUNCTUATION).filter(Boolean).join(" ")}`;
  const wanted = plain(search);
  const { topics } = shownLevel();
  const numbers = wanted === " " ? [] : [...topics.keys()];
  const isLabel = (topic) => nameOf(topic) === topics[topic].label;
  const holds = (name) => name.includes(UNSPACED.test(wanted) ? wanted.trim() : wanted);
  return [
    ...numbers.filter((topic) => plain(nameOf(topic)) === wanted),
    // A label is only words, whose shares say more than that it holds them.
    ...numbers.filter((topic) => !isLabel(topic) && holds(plain(nameOf(topic)))),
  ].filter((topic, i, all) => all.indexOf(topic) === i);
}

function findMatches(search) {
  const terms = [...new Set(termsOf(search))];
  const words = terms.filter(Number.isInteger);
  const spreads = words.map((word) => topicsOfWord(word));
  const common = sharesOfAll(spreads);
  return {
    words,
    unknown: terms.filter((term) => !Number.isInteger(term)),
    usesAll: common.size > 0,
    shares: common.size > 0 ? common : sharesOfAny(spreads),
    named: topicsNamed(search),
  };
}

let latestSearch = {};

/** What the search finds at the level shown, or null if there is no search. */
export function searchMatches() {
  if (["search", "level", "work"].some((key) => latestSearch[key] !== state[key])) {
    const search = state.search.trim();
    latestSearch = { ...state, matches: search ? findMatches(search) : null };
  }
  return latestSearch.matches;
}

export const quotedWords = (words) => quoted(words.map((word) => model.words[word]));

/** Say what was searched for, and what the shares in the list then mean. */
export function describeSearch() {
  const { words, unknown, usesAll, shares, named } = searchMatches();
  const noun = model.signed ? "axis" : "topic";
  const sentences = named.length > 0 ? ["Matching names come first."] : [];
  if (words.length > 0 && shares.size === 0) {
    sentences.push(`No ${noun} uses ${quotedWords(words)}.`);
  } else if (words.length === 1) {
    sentences.push(`Each ${noun}’s share of ${quotedWords(words)}.`);
  } else if (usesAll) {
    sentences.push(`Each ${noun}’s smallest share of ${quotedWords(words)}.`);
  } else if (words.length > 1) {
    sentences.push(`No ${noun} uses all of ${quotedWords(words)}. These use some.`);
  }
  if (model.signed && shares.size > 0) {
    sentences.push("The sign is the side of the axis.");
  }
  if (unknown.length > 0 && named.length === 0) {
    const where = model.words.length < model.nWords ? "this page’s" : "the model’s";
    sentences.push(
      `${quoted(unknown)} ${unknown.length > 1 ? "are" : "is"} not in ${where} vocabulary.`,
    );
  }
  return sentences.join(" ");
}

/** Say how one topic uses the words searched for. */
export function describeMatch(topic) {
  const describe = (word) => {
    const share = topicsOfWord(word).get(topic);
    if (!share) {
      return `This is not among the main topics of ${quotedWords([word])}.`;
    }
    return model.signed
      ? `${quotedWords([word])} lies on the ${share < 0 ? "negative" : "positive"} side of this axis.`
      : `This topic holds ${percent(share)} of ${quotedWords([word])}.`;
  };
  return searchMatches()?.words.map(describe).join(" ");
}
