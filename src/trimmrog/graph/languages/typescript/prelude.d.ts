// The built-in types, as far as values of the project's own types pass through them.
// A member that is not listed is still known to be built in.
// The quoted members stand for operations: indexing, iterating and awaiting.

type Partial<T> = T;
type Required<T> = T;
type Readonly<T> = T;
type NonNullable<T> = T;
type NoInfer<T> = T;
type Pick<T, K> = T;
type Omit<T, K> = T;
type Exclude<T, U> = T;
type Extract<T, U> = T;
type Record<K, V> = Dictionary<V>;
type ReadonlyArray<T> = Array<T>;
type ArrayLike<T> = Array<T>;
type ReadonlyMap<K, V> = Map<K, V>;
type ReadonlySet<T> = Set<T>;
type PromiseLike<T> = Promise<T>;
type Iterator<T> = Generator<T>;
type IterableIterator<T> = Generator<T>;
type AsyncIterator<T> = Generator<T>;
type AsyncIterableIterator<T> = Generator<T>;
type AsyncGenerator<T> = Generator<T>;
type AsyncIterable<T> = Iterable<T>;

interface Dictionary<V> { [key: string]: V }
interface Iterable<T> { [Symbol.iterator](): Generator<T> }
interface IteratorResult<T> { value: T }
interface Generator<T> extends Iterable<T> {
  "[yields]": T;
  next(): IteratorResult<T>;
  map<U>(each: (value: T) => U): Generator<U>;
  filter(keep: (value: T) => boolean): Generator<T>;
  forEach(each: (value: T) => void): void;
  toArray(): T[];
}

declare class Array<T> implements Iterable<T> {
  [index: number]: T;
  static isArray(value: any): value is any[];
  static from<U>(items: Iterable<U>): U[];
  static from<U, V>(items: Iterable<U>, each: (value: U) => V): V[];
  static of<U>(...items: U[]): U[];
  at(index: number): T;
  pop(): T;
  shift(): T;
  push(...items: T[]): number;
  unshift(...items: T[]): number;
  slice(): T[];
  splice(): T[];
  concat(): T[];
  reverse(): T[];
  toReversed(): T[];
  fill(): T[];
  flat(): T | T[];
  sort(order?: (a: T, b: T) => number): T[];
  toSorted(order?: (a: T, b: T) => number): T[];
  forEach(each: (value: T, index: number, all: T[]) => void): void;
  map<U>(each: (value: T, index: number, all: T[]) => U): U[];
  flatMap<U>(each: (value: T, index: number) => U | U[]): U[];
  filter(keep: (value: T, index: number) => boolean): T[];
  find(wanted: (value: T, index: number) => boolean): T;
  findLast(wanted: (value: T, index: number) => boolean): T;
  findIndex(wanted: (value: T, index: number) => boolean): number;
  findLastIndex(wanted: (value: T, index: number) => boolean): number;
  some(wanted: (value: T, index: number) => boolean): boolean;
  every(wanted: (value: T, index: number) => boolean): boolean;
  reduce<U>(step: (sum: U, value: T, index: number) => U, start?: U): U;
  reduceRight<U>(step: (sum: U, value: T, index: number) => U, start?: U): U;
  includes(): boolean;
  indexOf(): number;
  join(): string;
  keys(): Generator<number>;
  values(): Generator<T>;
  entries(): Generator<[number, T]>;
}

declare class Map<K, V> implements Iterable<[K, V]> {
  constructor(entries?: Iterable<[K, V]>);
  get(key: K): V;
  set(key: K, value: V): this;
  has(key: K): boolean;
  delete(key: K): boolean;
  clear(): void;
  forEach(each: (value: V, key: K) => void): void;
  keys(): Generator<K>;
  values(): Generator<V>;
  entries(): Generator<[K, V]>;
}
declare class WeakMap<K, V> extends Map<K, V> {}

declare class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  add(item: T): this;
  forEach(each: (value: T) => void): void;
  keys(): Generator<T>;
  values(): Generator<T>;
}
declare class WeakSet<T> extends Set<T> {}

declare class WeakRef<T> {
  constructor(target: T);
  deref(): T;
}

declare class Promise<T> {
  "[awaited]"(): T;
  constructor(run: (resolve: Function, reject: Function) => void);
  static resolve<U>(value?: U | Promise<U>): Promise<U>;
  static all<U>(values: Iterable<U | Promise<U>>): Promise<U[]>;
  static race<U>(values: Iterable<U | Promise<U>>): Promise<U>;
  then<U>(next?: (value: T) => U | Promise<U>, failed?: Function): Promise<U>;
  catch(failed?: Function): Promise<T>;
  finally(last?: Function): Promise<T>;
}

declare class Object {
  static assign<A, B, C>(target: A, source: B, more?: C): A & B & C;
  static create<T>(prototype: T): T;
  static freeze<T>(value: T): T;
  static seal<T>(value: T): T;
  static keys(value: any): string[];
  static values<V>(value: Dictionary<V>): V[];
  static entries<V>(value: Dictionary<V>): [string, V][];
  hasOwnProperty(): boolean;
  toString(): string;
  valueOf(): any;
}

declare class String implements Iterable<string> {
  [index: number]: string;
  slice(): string;
  trimStart(): string;
  trimEnd(): string;
  split(): string[];
  trim(): string;
  replace(): string;
  replaceAll(): string;
  substring(): string;
  substr(): string;
  toLowerCase(): string;
  toUpperCase(): string;
  padStart(): string;
  padEnd(): string;
  repeat(): string;
  charAt(): string;
  charCodeAt(): number;
  startsWith(): boolean;
  endsWith(): boolean;
  match(): string[];
  search(): number;
}

declare class Function { call(); apply(); bind() }
declare class RegExp { test(): boolean; exec(): string[] }
declare class Date { getTime(): number; toISOString(): string; toJSON(): string }
declare class Number { toFixed(): string }
declare class Boolean {}
declare class Symbol {}
declare class Error {}
interface ImportMeta {}

type EventListener = (event: Event) => void;
declare function structuredClone<T>(value: T): T;

// React's hooks and component types.
type FC<P> = (props: P) => Object;
type FunctionComponent<P> = FC<P>;
type PropsWithChildren<P> = P;
type MutableRefObject<T> = RefObject<T>;
interface RefObject<T> { current: T }
interface Context<T> { "[provides]": T }
declare function useState<S>(initial?: S | (() => S)): [S, Function];
declare function useRef<T>(initial?: T): RefObject<T>;
declare function useMemo<T>(compute: () => T): T;
declare function useCallback<T>(callback: T): T;
declare function createContext<T>(fallback?: T): Context<T>;
declare function useContext<T>(context: Context<T>): T;

declare module "vue" {
  interface Ref<T> { value: T }
  type ComputedRef<T> = Ref<T>;
  type ShallowRef<T> = Ref<T>;
  function ref<T>(value?: T): Ref<T>;
  function shallowRef<T>(value?: T): Ref<T>;
  function computed<T>(compute: () => T): Ref<T>;
  function reactive<T>(value: T): T;
  function readonly<T>(value: T): T;
  function markRaw<T>(value: T): T;
  function toRefs<T>(value: T): T;
  function extend<T>(options: T): T;
}

declare module "zustand" {
  interface StoreApi<T> {
    (): T;
    <U>(select: (state: T) => U): U;
    getState(): T;
    subscribe(hear: (state: T, before: T) => void): Function;
  }
  type StateCreator<T> = (set: (change: (state: T) => any) => void, get: () => T) => T;
  function create<T>(): <U>(make: StateCreator<U>) => StoreApi<T | U>;
  function create<T>(make: StateCreator<T>): StoreApi<T>;
  const createStore: typeof create;
  const default: typeof create;
  function useStore<T, U>(store: StoreApi<T>, select: (state: T) => U): U;
  function persist<T>(make: StateCreator<T>): StateCreator<T>;
  const devtools: typeof persist, immer: typeof persist, subscribeWithSelector: typeof persist;
}

// What the language, the web, Node and the test runners offer, and nothing more is known of.
import {
  AbortController, AbortSignal, AggregateError, ArrayBuffer, Atomics, BigInt, Blob,
  BroadcastChannel, Buffer, Bun, CSS, CustomEvent, DOMException, DOMParser, DataView, Deno,
  Document, Element, EvalError, Event, EventSource, EventTarget, File, FileReader, Float32Array,
  Float64Array, FormData, HTMLButtonElement, HTMLCanvasElement, HTMLDivElement, HTMLElement,
  HTMLFormElement, HTMLInputElement, Headers, Image, Int16Array, Int32Array, Int8Array,
  IntersectionObserver, Intl, JSON, JSX, KeyboardEvent, Math, MessageChannel, MessageEvent,
  MouseEvent, MutationObserver, Node, NodeJS, PointerEvent, Proxy, RangeError, React,
  ReadableStream, ReferenceError, Reflect, Request, ResizeObserver, Response, SharedArrayBuffer,
  Storage, SyntaxError, TextDecoder, TextEncoder, TransformStream, TypeError, URIError, URL,
  URLSearchParams, Uint16Array, Uint32Array, Uint8Array, WebAssembly, WebSocket, Window, Worker,
  WritableStream, XMLHttpRequest, __dirname, __filename, addEventListener, after, afterAll,
  afterEach, alert, arguments, atob, before, beforeAll, beforeEach, btoa, cancelAnimationFrame,
  clearImmediate, clearInterval, clearTimeout, confirm, console, crypto, cy, decodeURI,
  decodeURIComponent, describe, document, encodeURI, encodeURIComponent, escape, eval, expect,
  fetch, getComputedStyle, global, globalThis, history, indexedDB, isFinite, isNaN, it, jest,
  localStorage, location, matchMedia, module, navigator, parseFloat, parseInt, performance, process,
  queueMicrotask, removeEventListener, requestAnimationFrame, requestIdleCallback, require, self,
  sessionStorage, setImmediate, setInterval, setTimeout, suite, test, unescape, vi, window,
  assert,
} from "the platform";

// What Svelte, Vue and Nuxt provide with no import.
declare function $state<T>(value: T): T;
declare function $derived<T>(value: T): T;
declare function $bindable<T>(value: T): T;
declare function $effect(action: () => void): void;
declare function $props(): any;
declare function defineProps<T>(): T;
declare function withDefaults<T>(props: T, defaults: any): T;
declare function defineEmits<T>(): T;
declare function defineExpose(members: any): void;
declare function defineComponent<T>(options: T): T;
declare function defineStore<T>(setup: () => T): () => T;
declare function defineStore<T>(id: string, setup: () => T, options?: any): () => T;
declare function storeToRefs<T>(store: T): T;
declare function defineModel(): any;
declare function defineOptions(options: any): void;
