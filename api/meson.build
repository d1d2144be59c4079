library_sources += files(
  'arguments.c',
  'commands.c',
  'commands_capture.c',
  'commands_files.c',
  'commands_reports.c',
  'control.c',
  'frames.c',
  'graphics.c',
  'hotkeys.c',
  'instance.c',
  'query.c',
  'scopes.c',
)
