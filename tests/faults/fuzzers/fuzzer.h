/* libFuzzer's entry point. Each fuzzer runs in a scratch directory of its own. */
#ifndef PCLK_TESTS_FAULTS_FUZZERS_FUZZER_H
#define PCLK_TESTS_FAULTS_FUZZERS_FUZZER_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
