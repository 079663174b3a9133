// What the checked modules use of the libraries that the pages load as plain scripts.

declare const Diff: {
  diffWordsWithSpace(
    before: string,
    after: string,
  ): { value: string; added?: boolean; removed?: boolean }[];
};

declare const graphqlWs: {
  CloseCode: { Forbidden: number };
  createClient(options: object): { subscribe(request: object, sink: object): () => void };
};
