node = find_program('node', version: '>=26', required: false)
if not node.found()
  test(
    'html',
    find_program('sh'),
    args: ['-c', 'echo "needs Node.js 26"; test -z "$CI" && exit 77'],
  )
  subdir_done()
endif

causes_page = executable('write-causes-page', 'write_causes_page.c', dependencies: cli_dep)
page_test_args = [files('page_test.mjs'), passclock_cli, causes_page]
test('html', node, args: page_test_args, timeout: 600)
test('html-long', node, args: page_test_args, env: long_environment, kwargs: long_test)
