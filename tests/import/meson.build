test('import', executable('test-import', 'import.c', dependencies: [test_dep, cli_dep]))
