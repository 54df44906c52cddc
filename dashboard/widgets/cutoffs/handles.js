// Pointer and keyboard control. Python hears of a move only once it has ended.

const KEY_PAUSE = 400; // milliseconds without a key press that end a move
const KEY_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };
const instances = new WeakMap();

class Handles {
  constructor(root) {
    this.root = root;
    this.moving = false;
    this.handles = [...root.querySelectorAll(".handle")];
    this.resizes = new ResizeObserver(() => requestAnimationFrame(() => this.draw()));
    const plot = root.querySelector(".plot");
    plot.onpointerdown = (event) => {
      if (event.button) return;
      event.preventDefault();
      plot.setPointerCapture(event.pointerId);
      const move = this.grab(event);
      plot.onpointermove = move;
      move(event);
    };
    plot.onlostpointercapture = () => {
      plot.onpointermove = null;
      this.release();
    };
    this.handles.forEach((handle, side) => (handle.onkeydown = (event) => this.press(event, side)));
  }

  // Python's cut-offs are taken up unless they answer a move older than the last.
  receive(data, send) {
    const current = !this.moving && (!this.stamp || data.stamp === this.stamp);
    const values = current ? data.cutoffs : this.values();
    const distances = (value) => data.stops.value.map((stop) => Math.abs(stop - value));
    Object.assign(this, { data, send, stops: values.map((value) => smallest(distances(value))) });
    this.resizes.observe(this.root);
    this.draw();
  }

  values() {
    return this.stops.map((stop) => this.data.stops.value[stop]);
  }

  draw() {
    draw(this.root, this.data, this.stops);
  }

  // Takes the handle under the pointer, else the nearer one, and returns what moves it.
  grab(event) {
    const box = this.root.querySelector(".track").getBoundingClientRect();
    const pointer = ({ clientX }) => (clientX - box.left) / box.width;
    const start = pointer(event);
    const places = this.stops.map((stop) => this.data.stops.place[stop]);
    const touched = this.handles.findIndex((handle) => handle.contains(event.target));
    let side = touched >= 0 ? touched : Number(start > (places[0] + places[1]) / 2);
    const slip = touched >= 0 ? start - places[side] : 0;
    // Where the handles coincide, the first movement's direction says which was meant.
    let undecided = places[0] === places[1] && !event.target.closest(".flag");
    clearTimeout(this.pause);
    this.handles[side].focus({ preventScroll: true });
    return (move) => {
      if (touched >= 0 && pointer(move) === start && !this.moving) return;
      if (undecided) [side, undecided] = [Number(pointer(move) - slip > places[0]), false];
      this.place(side, smallest(this.data.stops.place.map((place) => Math.abs(place - pointer(move) + slip))));
    };
  }

  // An arrow key goes to the next stop that moves a patient.
  press(event, side) {
    const { found, alarms } = this.data.stops;
    const steps = { ...KEY_STEPS, Home: -found.length, End: found.length }[event.key];
    if (!steps) return;
    event.preventDefault();
    const flagged = (stop) => found[stop] + alarms[stop];
    let stop = this.stops[side];
    for (let left = Math.abs(steps), way = Math.sign(steps); left && stop + way in found; stop += way) {
      if (flagged(stop + way) !== flagged(stop)) left -= 1;
    }
    this.place(side, stop);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.release(), KEY_PAUSE);
  }

  // A handle pushes the other along rather than crossing it.
  place(side, stop) {
    if (stop === this.stops[side]) return;
    this.moving = true;
    this.stops = side ? [Math.min(this.stops[0], stop), stop] : [stop, Math.max(this.stops[1], stop)];
    this.draw();
  }

  release() {
    if (!this.moving) return;
    const [rule_out, rule_in] = this.values();
    Object.assign(this, { moving: false, stamp: Date.now() });
    this.send("moved", { cutoffs: { rule_out, rule_in }, stamp: this.stamp });
  }

  close() {
    this.resizes.disconnect();
    clearTimeout(this.pause);
  }
}

function smallest(numbers) {
  return numbers.indexOf(Math.min(...numbers));
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".cutoffs");
  if (!instances.has(root)) instances.set(root, new Handles(root));
  const handles = instances.get(root);
  handles.receive(data, setStateValue);
  return () => handles.close();
}
