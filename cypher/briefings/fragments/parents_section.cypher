// The ancestors of `t`, in no order.
WITH t WHERE $args.parents AND t.parent_number IS NOT NULL
{{ancestors of=t as=ancestor}}
RETURN collect(ancestor) AS ancestors
