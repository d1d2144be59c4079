// The stack samples of `run --sample`. They have no times, so they do not follow the span.

function buildCallTree() {
  const root = { name: "all threads", weight: data.profile.sample_count, callees: [] };
  const callers = [root];
  for (const [depth, name, weight] of data.profile.calls) {
    callers[depth + 1] = { name, weight, callees: [] };
    callers[depth].callees.push(callers[depth + 1]);
  }
  return root;
}

function createProfileSection() {
  const { sample_count: sampleCount, sample_period_ms: periodMs, functions, modules } = data.profile;
  if (!sampleCount) return null;
  const formatSamples = (count) => `${formatQuantity(count, "sample")}, ${formatCount(count * periodMs)} ms of CPU time`;
  return Object.assign(createSection("Stack samples (whole run)",
    createNote(`${formatSamples(sampleCount)}. Callers are above their callees. Select a function to zoom to it.`),
    createFlameGraph(buildCallTree(), formatSamples),
    Object.entries({ Functions: functions, Modules: modules }).map(([title, entries]) =>
      entries.length && [element("h3", {}, title), createTimeTable({ parent_key: "cpu" }, entries)])), { id: "profile" });
}
