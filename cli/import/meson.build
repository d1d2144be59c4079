cli_sources += files(
  'capframex.c',
  'import.c',
  'log.c',
  'mangohud.c',
  'presentmon.c',
  'source.c',
  'csv_reader.c',
  'totals.c',
)
