"""A class of 30 on one server. Each visitor speaks Streamlit's own protocol, as a browser does.

Thirty real browsers on the server's two cores would measure the browsers. So a wait here runs
from sending a move to receiving the whole new page, and leaves out drawing it.
"""

import asyncio
import random
import time
from collections import defaultdict
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from benchmarks.server import the_server, wait_for_warm_up
from benchmarks.timing import print_table
from fm_app import course
from fm_app.housekeeping import KEEP_SECONDS, ROUND_SECONDS
from tests.browser.driver import serve

N_VISITORS = 30
LESSONS = [page.address for page in course.PAGES if page.section == course.LESSONS]
LESSONS += ["/playground", "/compare"]
# The five who start long runs: their page, and settings that no cache has seen.
HEAVY = [
    ("/recommender", lambda draw: f"k={draw.choice([16, 32, 64])}&seed={draw.randint(1, 9)}"),
    ("/hyperparameters", lambda draw: f"data=movielens&world={draw.randint(1, 19)}"),
] * 2 + [("/recommender", lambda draw: f"epochs=30&seed={draw.randint(1, 9)}")]
DONE = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


class Visitor:
    def __init__(self, socket: Any, name: str) -> None:
        self.socket, self.name = socket, name
        self.address = self.query = self.fragment = self.run = ""
        self.controls: list[Any] = []
        self.buttons: dict[str, str] = {}
        self.faults: list[str] = []

    async def open(self, address: str, query: str = "") -> float:
        # No page reads `visitor`, so it stays in the URL, where a mix-up of sessions would show.
        self.address, self.query = address, f"visitor={self.name}&{query}"
        return await self.rerun()

    async def rerun(self, moved: WidgetState | None = None, fragment: str = "") -> float:
        message, start = BackMsg(), time.perf_counter()
        ask = message.rerun_script
        ask.page_name, ask.query_string = self.address.strip("/"), self.query
        ask.fragment_id, ask.is_auto_rerun = fragment, bool(fragment)
        ask.widget_states.widgets.extend([moved] if moved else [])
        await self.socket.send(message.SerializeToString())
        while not self.take(ForwardMsg.FromString(await self.socket.recv())):
            pass
        if dict(parse_qsl(self.query)).get("visitor") != self.name:
            self.faults.append(f"{self.name} got the settings {self.query}")
        return time.perf_counter() - start

    def take(self, message: Any) -> bool:
        """Note what the page holds. True once it is complete."""
        kind, element = message.WhichOneof("type"), message.delta.new_element
        if message.metadata.HasField("run") and not message.metadata.run.fragment_ids:
            if message.metadata.run.script_run_id != self.run:
                self.controls, self.buttons, self.fragment = [], {}, ""
            self.run = message.metadata.run.script_run_id
        if kind == "page_info_changed":
            self.query = message.page_info_changed.query_string
        elif kind == "auto_rerun":
            self.fragment = message.auto_rerun.fragment_id
        elif element.HasField("slider") or element.HasField("button_group"):
            self.controls.append(getattr(element, element.WhichOneof("type")))
        elif element.HasField("button") and not element.button.disabled:
            self.buttons[element.button.id] = element.button.label
        elif element.HasField("exception") or element.alert.format == Alert.ERROR:
            self.faults.append(f"{self.address}?{self.query}: {element.alert.body}")
        return kind == "script_finished" and message.script_finished in DONE

    def random_move(self, draw: random.Random) -> WidgetState:
        control = draw.choice([control for control in self.controls if not control.disabled])
        state = WidgetState(id=control.id)
        if control.options:
            option = draw.choice(control.options)
            state.string_array_value.data.append(getattr(option, "content", option))
        else:
            n_steps = round((control.max - control.min) / control.step)
            value = control.min + control.step * draw.randint(0, n_steps)
            state.double_array_value.data.append(round(value, 9))
        return state

    async def idle(self, seconds: float) -> None:
        """Wait, and answer the page's poller as a browser would."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 0.4))
            if self.fragment:
                await self.rerun(fragment=self.fragment)

    async def start_job(self) -> None:
        for button in [button for button in self.buttons if "start:" in button][:1]:
            await self.rerun(WidgetState(id=button, trigger_value=True))


def socket_to(url: str) -> Any:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    return connect(address, subprotocols=["streamlit"], max_size=None, proxy=None)  # type: ignore[list-item]


async def attend(url: str, number: int, end: float, waits: dict[str, list[float]]) -> list[str]:
    draw = random.Random(number)
    await asyncio.sleep(draw.uniform(0, 5))
    async with socket_to(url) as socket:
        visitor = Visitor(socket, str(number))
        while time.monotonic() < end:
            if number < len(HEAVY):
                address, settings = HEAVY[number]
                await visitor.open(address, settings(draw))
                start = time.perf_counter()
                await visitor.start_job()
                while visitor.fragment and time.monotonic() < end:
                    await visitor.idle(0.4)
                if not visitor.fragment:
                    waits["A long run, queue included"].append(time.perf_counter() - start)
                await visitor.idle(draw.uniform(2, 5))
                continue
            waits["A page change"].append(await visitor.open(draw.choice(LESSONS)))
            for _ in range(8):
                await visitor.idle(draw.uniform(2, 5))
                if time.monotonic() < end:
                    move = visitor.random_move(draw)
                    waits["A lesson's control"].append(await visitor.rerun(move))
    return visitor.faults


async def reload_during_runs(url: str) -> None:
    for reload in range(10):
        async with socket_to(url) as socket:
            visitor = Visitor(socket, "reloader")
            await visitor.open("/hyperparameters", f"data=insteval&world={reload}")
            await visitor.start_job()
            await visitor.idle(0.5)


async def lecture(url: str, server: psutil.Process, seconds: float) -> None:
    async with socket_to(url) as socket:  # the lecturer opens the app before the class arrives
        lecturer = Visitor(socket, "lecturer")
        await lecturer.open("/")
        await asyncio.to_thread(wait_for_warm_up, server)
    waits: dict[str, list[float]] = defaultdict(list)
    end, memory = time.monotonic() + seconds, [server.memory_info().rss]
    visits = asyncio.gather(*(attend(url, number, end, waits) for number in range(N_VISITORS)))
    while not visits.done():
        memory.append(server.memory_info().rss)
        await asyncio.sleep(0.25)
    faults = [fault for visit in visits.result() for fault in visit]
    await asyncio.sleep(KEEP_SECONDS + 2 * ROUND_SECONDS)
    sizes = (memory[0], max(memory), server.memory_info().rss)
    await reload_during_runs(url)
    await asyncio.sleep(5)
    busy = server.cpu_percent(2)

    print_table(
        f"{N_VISITORS} visitors for {seconds:.0f} s",
        ["Wait for", "Count", "Median", "95th percentile"],
        (
            [name, len(times), *(f"{wait:.2f} s" for wait in np.percentile(times, [50, 95]))]
            for name, times in waits.items()
        ),
    )
    print("\nMemory before, at its peak and after:", ", ".join(f"{n / 1e6:.0f} MB" for n in sizes))
    print(f"Processor use 5 s after ten reloads during a run: {busy:.0f}%")
    print(f"Errors and mix-ups: {len(faults)}", *faults[:10], sep="\n")


def main(seconds: float = 300) -> None:
    with serve() as url:
        asyncio.run(lecture(url, the_server(), seconds))
