library_sources += files(
  'background_thread.c',
  'capture.c',
  'evidence.c',
  'history.c',
  'hitch_recorder.c',
  'live.c',
  'outputs.c',
  'result_source.c',
  'session.c',
  'snapshot.c',
  'stream.c',
  'thread_sampling.c',
)
