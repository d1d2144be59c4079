library_sources += files(
  'calls.c',
  'clock.c',
  'fibers.c',
  'frames.c',
  'gauges.c',
  'notes.c',
  'periods.c',
  'phases.c',
  'ring.c',
  'span_pack.c',
  'thread_monitor.c',
  'threads.c',
)
