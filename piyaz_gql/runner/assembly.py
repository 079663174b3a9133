"""Puts the parts of a run together, giving each what it needs."""

from collections.abc import Callable
from functools import partial

from piyaz_gql.runner.announcer import Announcer
from piyaz_gql.runner.claims import Claims
from piyaz_gql.runner.crew import Crew, Duty, Seat
from piyaz_gql.runner.dispatcher import Dispatcher
from piyaz_gql.runner.endings import Endings
from piyaz_gql.runner.feed import Feed
from piyaz_gql.runner.folders.folders import Folders
from piyaz_gql.runner.folders.saving import Saver
from piyaz_gql.runner.git.branches import Branches
from piyaz_gql.runner.git.merging import Merger
from piyaz_gql.runner.jobs.agent_runs import AgentOptions, AgentRuns
from piyaz_gql.runner.jobs.building import Builder
from piyaz_gql.runner.jobs.claim import Claim
from piyaz_gql.runner.jobs.handing_in import HandingIn
from piyaz_gql.runner.jobs.implementing import Implementing
from piyaz_gql.runner.jobs.job import Assignment, Job
from piyaz_gql.runner.jobs.prerequisites import Prerequisites
from piyaz_gql.runner.jobs.reviewing import Reviewing
from piyaz_gql.runner.jobs.starts import Starts
from piyaz_gql.runner.journal import Journal
from piyaz_gql.runner.landing.base_merges import BaseMerges
from piyaz_gql.runner.landing.checks import CheckOptions, Checks
from piyaz_gql.runner.landing.finished import FinishedWork, ReviewRules
from piyaz_gql.runner.landing.gate import Gate
from piyaz_gql.runner.landing.inspection import Inspector
from piyaz_gql.runner.landing.lander import Lander
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.landing.recognition import Recogniser
from piyaz_gql.runner.landing.submissions import Stacker
from piyaz_gql.runner.leftovers import Leftovers
from piyaz_gql.runner.place import Place
from piyaz_gql.runner.pull_request import PullRequestWatch
from piyaz_gql.runner.records import Recorder
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.tasks import TaskFacts
from piyaz_gql.runner.upgrade import upgraded_entries


def assemble(
    place: Place,
    folders: Folders,
    crew: Crew,
    recorder: Recorder,
    leftovers: Leftovers,
    announcer: Announcer,
    pull_request: PullRequestWatch | None,
    screen: Screen,
) -> Dispatcher:
    """It also takes over what a killed run left, and opens the target."""
    options, tracker, stopping = place.options, place.tracker, place.stopping
    checkout, store, home = place.workspace.checkout, place.workspace.store, place.workspace.home
    merger, branches = Merger(store), Branches(checkout, store, place.remote)
    inspector = Inspector(Gate(options.protect, checkout.subfolder), checkout, store)
    rules = ReviewRules(options.profiles.reviewer is not None, options.allow_unchecked)

    def after_landing(task: TaskFacts, commit: str) -> None:
        if options.delete_branches:
            branches.delete(task, commit)

    recogniser = Recogniser(store, merger)
    ask_the_forge = pull_request.look if pull_request else None
    ledger = Ledger(
        tracker, checkout, store, place.target, place.base, recogniser, screen, ask_the_forge
    )
    check = CheckOptions(
        script=options.check,
        retries=options.check_retries,
        names_all_tasks=options.batch > 1,
        worker=options.worker,
    )
    checks = Checks(check, store, folders, home, recorder, screen, stopping)
    stacker = Stacker(store, merger, inspector, recogniser, branches, place.base)
    queue = Queue(ledger, stacker, checks, options.batch, stopping)
    base_merges = BaseMerges(tracker, ledger, store, merger, checks, screen, options.tags)
    finished = FinishedWork(
        tracker, ledger, store, queue, rules, screen, stopping, options.worker, after_landing
    )
    lander = Lander(
        queue, ledger, base_merges, finished, checks, screen, bool(place.remote), pull_request
    )
    feed = Feed(tracker)
    feed.followers.append(finished.follow)

    agent = AgentOptions(
        url=options.url,
        profiles=options.profiles,
        check=options.check,
        idle_timeout=options.idle_timeout,
    )
    runs = AgentRuns(agent, tracker, crew, recorder, screen, announcer.profile_paused)
    journal = Journal(home.claims)
    builder = Builder(
        Starts(store, merger, branches, base_merges),
        folders,
        Saver(inspector.gate, checkout, store, merger, branches, home.uncommitted),
        inspector,
        store,
        runs,
        journal,
        home,
        screen,
        place.target.name,
        options.check,
    )
    handing_in = HandingIn(
        tracker, checkout, store, merger, branches, place.base, inspector, options.approve_plans
    )
    implementing = partial(
        Implementing,
        prerequisites=Prerequisites(tracker, feed, finished, ledger, store, queue, base_merges),
        builder=builder,
        rules=rules,
    )
    reviewing = partial(Reviewing, ledger=ledger, store=store, folders=folders)

    def new_job(claim: Claim, seat: Seat, duty: Duty | None) -> Job:
        make: Callable[..., Job] = reviewing if claim.kind == "REVIEW" else implementing
        log = home.new_log(claim.ref, "reviewer" if claim.kind == "REVIEW" else "agent")
        return make(
            Assignment(claim, seat, duty, log),
            runs=runs,
            queue=queue,
            screen=screen,
            tracker=tracker,
            handing_in=handing_in,
            after_landing=after_landing,
        )

    entries = upgraded_entries(journal, home, checkout, store)
    for entry in entries:
        runs.count_left_cost(entry)
        builder.keep_left_work(entry)
    folders.close_leftovers()
    ledger.open(options.base, {entry.ref: entry.token for entry in entries if entry.submitted})

    claims = Claims(options, tracker, journal, runs, ledger, store, entries)
    endings = Endings(place, claims, crew, finished, leftovers, announcer)
    return Dispatcher(place, feed, claims, crew, lander, endings, announcer, screen, new_job)
