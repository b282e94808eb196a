/** The file system that a project is read from. Paths are absolute. */
export interface Files {
  /** A root is its own folder. */
  folderOf(path: string): string;
  resolve(folder: string, name: string): string;
  /** The way from `folder` to `path`, with `/` between the names. Undefined if it is not within. */
  relative(folder: string, path: string): string | undefined;
  exists(path: string): boolean;
  /** The path with its symbolic links resolved, if it exists and then lies within one of `roots`. */
  locate(path: string, roots: readonly string[]): string | undefined;
  /** Undefined for what is not a regular file. Like `read`, it throws when there is nothing to read. */
  sizeOf(path: string): number | undefined;
  /** Without a byte order mark. Tables are ASCII, which is faster to decode. */
  read(path: string, isAscii?: boolean): string;
}
