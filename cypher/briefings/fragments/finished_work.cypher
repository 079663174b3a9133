// What the finished task `of` left behind, as a `Work` whose texts stop at `cap`.
{record: left({{of}}.execution_record, {{cap}}),
 asked_for: CASE WHEN coalesce(trim({{of}}.execution_record), '') = ''
   THEN left({{of}}.description, $args.opening) END,
 files: {{of}}.files[..$args.files], file_count: size({{of}}.files),
 pr_url: {{of}}.pr_url, branch: {{of}}.branch, commit: {{of}}.commit,
 is_merged: coalesce({{of}}.landed_at, {{of}}.shipped_at) IS NOT NULL,
 approval_note: left({{of}}.approval_note, {{cap}})}
