"""The network, the gateway and the tax office of a simulation: the real service and sandbox, with faults between."""

import os
from contextlib import suppress

from voran.elster.journal import Journal
from voran.elster.protocol import NoAnswer
from voran.elster.replies import Reply
from voran.elster.sandbox import Sandbox
from voran.elster.service import Delivery, Service
from voran.errors import Refused

NO_ROUTE, BAD_DATA = 610101276, 610001002


class Crash(BaseException):
    """The application dies."""


class GatewayCrash(BaseException):
    pass


class TaxOffice(Sandbox):
    def __init__(self, folder, world):
        super().__init__(folder)
        self.world = world

    def send(self, parcel, delivery):
        world = self.world
        if world.happens("tax office unreachable", 0.12):
            delivery.store(Reply(NO_ROUTE))
        elif world.happens("return rejected", 0.04):
            delivery.store(Reply(BAD_DATA))
        elif world.happens("ERiC orphaned", 0.12):
            self._orphan(parcel, delivery)
        else:
            super().send(parcel, delivery)

    def _orphan(self, parcel, delivery):
        """The gateway dies, and its ERiC process keeps the lock and goes on later."""
        own = Delivery(delivery.journal, delivery.operation_id, os.dup(delivery.lock))
        if self.world.chance.random() < 0.5:
            own.begin()
            own = _Begun(own.journal, own.operation_id, own.lock)

        def finish():
            with suppress(Refused):
                if not self.world.happens("orphan dies", 0.2):
                    Sandbox.send(self, parcel, own)
            os.close(own.lock)

        self.world.orphans.append(finish)
        raise GatewayCrash


class _Begun(Delivery):
    def begin(self):
        pass


class Network:
    """Stands where the gateway's client does."""

    def __init__(self, folder, world):
        self.world, self.office = world, TaxOffice(folder, world)
        self.service = Service(Journal(folder), self.office, self._step)

    def _step(self, name):
        self.world.meanwhile()
        if self.world.happens(f"gateway dies when {name}", 0.05):
            raise GatewayCrash

    def check(self, payload):
        return self._exchange("check", 0.03, lambda: self.service.check(payload))

    def send(self, operation_id, payload, *, journal, follows):
        self.world.sends += 1
        return self._exchange(
            "send", 0.12, lambda: self.service.send(operation_id, payload, journal=journal, follows=follows)
        )

    def settle(self, operation_id):
        return self._exchange("settle", 0.08, lambda: self.service.settle(operation_id))

    def _exchange(self, name, odds, request):
        world = self.world
        world.meanwhile()
        if world.happens(f"application dies before {name}", odds / 2):
            raise Crash
        if world.happens(f"{name} lost", odds / 2):
            raise NoAnswer("lost")
        if world.happens(f"{name} delayed", odds):
            world.delayed.append(request)
            raise NoAnswer("timed out")
        try:
            answer = request()
        except GatewayCrash:
            raise NoAnswer("hung up") from None
        world.meanwhile()  # the answer is late
        if world.happens(f"application dies after {name}", odds / 2):
            raise Crash
        if world.happens(f"answer to {name} lost", odds):
            raise NoAnswer("lost")
        return answer
