"""How a feed is doing, in words."""

from voran.text import say

STATE_NAMES = {
    "new": say("not fetched yet"),
    "ok": say("working"),
    "failed": say("failed"),
    "waiting": say("waits for you"),
    "needs-person": say("waits for you"),
    "needs-secret": say("needs its password"),
}
