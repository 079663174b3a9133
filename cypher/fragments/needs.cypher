// Every relationship by which one task waits for another. A parent waits for its children. A child
// INHERITS from its parent's :Start, which INHERITS all that the parent itself waits for but those.
DEPENDS_ON|HAS_CHILD|INHERITS
