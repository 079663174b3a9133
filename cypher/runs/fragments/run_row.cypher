// The figures of the run `of`.
[field IN $args.fields | {{of}}[field]]
