library_sources += files(
  'capture.c',
  'capture_keys.c',
  'dump.c',
  'frame_log.c',
  'json.c',
  'json_fields.c',
  'live_region.c',
  'summary_text.c',
  'table.c',
  'timeline_text.c',
  'user_text.c',
  'labels.c',
)
