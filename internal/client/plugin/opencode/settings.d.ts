/** What `gobstopper on` puts in the place of the import of settings.js. */
export const settings: {
  /** The absolute path of gobstopper. */
  program: string;
  /** The flags of its `mod` command. */
  flags: string[];
};
