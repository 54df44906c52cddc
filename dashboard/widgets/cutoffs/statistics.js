// The band statistics of core/evaluation/{proportions,bands}.py, so that dragging needs no server.
// An estimate is [value, low, high]. A browser test holds the two versions equal.

const Z = 1.959963984540054;
const UNKNOWN = [NaN, NaN, NaN];

// The chance of at most `count` successes. Terms are summed outward from the mode until they vanish.
function binomialAtMost(count, total, chance) {
  const mode = Math.min(total, Math.floor((total + 1) * chance));
  const odds = chance / (1 - chance);
  let all = 1;
  let atMost = mode <= count ? 1 : 0;
  for (const way of [1, -1]) {
    for (let k = mode, term = 1; term > 1e-16; k += way) {
      term *= way > 0 ? ((total - k) / (k + 1)) * odds : k / (total - k + 1) / odds;
      all += term;
      if (k + way <= count) atMost += term;
    }
  }
  return atMost / all;
}

function exactUpperLimit(count, total) {
  let [low, high] = [count / total, 1];
  while (high - low > 1e-13) {
    const middle = (low + high) / 2;
    if (binomialAtMost(count, total, middle) > 0.025) low = middle;
    else high = middle;
  }
  return high;
}

function share(count, total) {
  if (!total) return UNKNOWN;
  return [count / total, 1 - exactUpperLimit(total - count, total), exactUpperLimit(count, total)];
}

function likelihoodRatio(events, top, others, bottom) {
  if (!events) return others ? [0, 0, top[2] / bottom[0]] : UNKNOWN;
  if (!others) return [Infinity, top[0] / bottom[2], Infinity];
  const ratio = top[0] / bottom[0];
  const spread = Math.exp(Z * Math.sqrt((1 - top[0]) / events + (1 - bottom[0]) / others));
  return [ratio, ratio / spread, ratio * spread];
}

function mixture(weight, first, second) {
  const value = weight * first[0] + (1 - weight) * second[0];
  const reach = (end) => Math.hypot(weight * (first[end] - first[0]), (1 - weight) * (second[end] - second[0]));
  return [value, value - reach(1), value + reach(2)];
}

// The three bands for the handles' stops.
function bandsAt(data, stops) {
  const { prevalence } = data;
  const before = (flagged, total) => [0, ...stops.map((stop) => total - flagged[stop]), total];
  const [eventsBefore, othersBefore] = [before(data.stops.found, data.events), before(data.stops.alarms, data.others)];
  const withEvent = Math.round(1000 * (prevalence ?? data.events / (data.events + data.others)));
  const scaled = (counts, band, total) =>
    Math.round((total * counts[band + 1]) / counts[3]) - Math.round((total * counts[band]) / counts[3]);
  return ["low", "intermediate", "high"].map((name, band) => {
    const events = eventsBefore[band + 1] - eventsBefore[band];
    const others = othersBefore[band + 1] - othersBefore[band];
    const [ofEvents, ofOthers] = [share(events, data.events), share(others, data.others)];
    const ratio = likelihoodRatio(events, ofEvents, others, ofOthers);
    return {
      name,
      events,
      others,
      ratio,
      risk: prevalence
        ? ratio.map((end) => 1 - (1 - prevalence) / (1 - prevalence + prevalence * end))
        : share(events, events + others),
      patients: prevalence
        ? mixture(prevalence, ofEvents, ofOthers)
        : share(events + others, data.events + data.others),
      thousand: [scaled(eventsBefore, band, withEvent), scaled(othersBefore, band, 1000 - withEvent)],
    };
  });
}
