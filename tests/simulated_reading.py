"""Made-up benchmarks whose wrong answers are known, read in the ways that rounds read them."""

import numpy as np

from medreview.stats.unread import Findings, Found, WrongShare

PATIENTS, EACH = 300, 10
# The share of wrong answers, and the share of a bad patient's answers that are. None is no clustering.
ERRORS = {
    "common": (0.10, None),
    "rare": (0.004, None),
    "clustered": (0.08, 0.8),
    "rare and clustered": (0.01, 1.0),
}
WAYS = (
    "one draw",
    "suspects first",
    "unfinished",
    "a hunt between two draws",
    "more of one task",
    "whole cases",
)


def benchmark(chance, share, in_bad_patient):
    if in_bad_patient is None:
        return chance.random(PATIENTS * EACH) < share
    is_bad = np.repeat(chance.random(PATIENTS) < share / in_bad_patient, EACH)
    return is_bad & (chance.random(PATIENTS * EACH) < in_bad_patient)


def read(chance, wrong, way):
    findings = Findings.of_unread(len(wrong))
    findings.patient[:] = np.arange(len(wrong)) // EACH
    suspects = np.argsort(-(chance.normal(size=len(wrong)) + 1.5 * wrong))

    def unread(places):
        return places[findings.found[places] == Found.UNREAD]

    def judge(places, turn, is_random=True):
        findings.found[places] = np.where(wrong[places], Found.WRONG, Found.RIGHT)
        findings.is_random[places], findings.turn[places], findings.is_mended[places] = is_random, turn, True

    def draw(count, turn, among=suspects):
        judge(chance.choice(unread(among), count, replace=False), turn)

    if way in ("unfinished", "whole cases"):  # Thirty patients were read, of all or of thirty handed out.
        judge(np.flatnonzero(np.isin(findings.patient, chance.choice(PATIENTS, 30, replace=False))), 0)
        if way == "unfinished":
            findings.is_waiting[:] = findings.found == Found.UNREAD
        else:
            findings.is_by_case[:] = findings.is_random
        return findings
    if way == "suspects first":
        findings.group[suspects[:150]] = 1
        judge(suspects[:150], 0)
    draw(150, 0)
    if way == "a hunt between two draws":
        judge(unread(suspects)[:200], 1, is_random=False)
        draw(150, 1)
    if way == "more of one task":
        task = np.sort(suspects[:600])  # One that holds most of the errors.
        findings.group[task] = 1
        draw(200, 1, task)
    return findings


def trial(errors, way, runs, seed=0):
    """How often the two intervals held the truth, the mean error of the estimate, and the mean width."""
    chance, rows = np.random.default_rng(seed), []
    for _ in range(runs):
        wrong = benchmark(chance, *ERRORS[errors])
        findings = read(chance, wrong, way)
        share = WrongShare(findings)
        came, left = share.as_they_came(), share.remaining()
        truth, unmended = wrong.mean(), (wrong & ~findings.is_mended).mean()
        held = (came.low <= truth <= came.high, left.low <= unmended <= left.high)
        rows.append((*held, came.value - truth, came.high - came.low))
    return np.mean(rows, axis=0)
