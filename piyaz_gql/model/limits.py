"""Every fixed limit. Lengths are in characters unless the name says bytes."""

TITLE = 1_000
LABEL = 200  # a tag, category, assignee, worker name, token name, plan key or idempotency key
LONG_TEXT = 500_000  # a description, plan or execution record
SHORT_TEXT = 50_000  # a note, criterion or decision
EXTERNAL_ID = 1_000
LOCATOR = 4_000  # a file path or a link
SEARCH_TEXT = 1_000
ESTIMATE_HOURS = 1_000_000
GIT_NAME = 1_000  # a branch or a commit
SHORTEST_SECRET = 8

FILES = 5_000
LIST_ITEMS = 1_000
PLAN_TASKS = 5_000
PLAN_EDGES = 20_000
PROJECT_TASKS = 200_000
RULES = 200
LEVELS = 10  # a task and its ancestors
PAST_ATTEMPTS = 10
NOTES = 20  # the newest that a task keeps
NAMED_TASKS = 10_000  # in a list of tasks to skip or to ship

LARGEST_INT = 2**31 - 1  # GraphQL's
PAGE = 250
DEFAULT_PAGE = 50
MIN_BUDGET_BYTES = 4_000
MAX_BUDGET_BYTES = 2_000_000
DEFAULT_BUDGET_BYTES = 32_000
EARLIER_WORK = 10
DEFAULT_EARLIER_WORK = 5

LEASE_SECONDS = 86_400
DEFAULT_LEASE_SECONDS = 1_800
WAIT_SECONDS = 60
DEFAULT_MAX_ATTEMPTS = 5
IDEMPOTENCY_SECONDS = 86_400

REQUEST_BYTES = 32 * 2**20
QUERY_DEPTH = 15
QUERY_TOKENS = 100_000
QUERY_FIELDS = 1_000
QUERY_COST = 200_000
DATABASE_SECONDS = 30
PLAN_ITEMS_PER_SECOND = 400  # tasks and edges, for which a plan gets more time than that
