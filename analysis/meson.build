library_sources += files(
  'analyser.c',
  'cause.c',
  'entries.c',
  'group.c',
  'hitch.c',
  'hitch_list.c',
  'loading.c',
  'profile.c',
  'series.c',
  'shaders.c',
  'thread_evidence.c',
  'verdict.c',
)
