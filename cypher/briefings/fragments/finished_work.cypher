// What the finished task `of` left behind, as a `Work`.
{record: left({{of}}.execution_record, $args.cap),
 asked_for: CASE WHEN coalesce(trim({{of}}.execution_record), '') = ''
   THEN left({{of}}.description, $args.opening) END,
 files: {{of}}.files[..$args.files], file_count: size({{of}}.files),
 pr_url: {{of}}.pr_url, branch: {{of}}.branch, commit: {{of}}.commit}
