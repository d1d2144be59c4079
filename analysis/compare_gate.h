/* The regression gate: decides whether a comparison shows a regression, excludes one, or neither.
 * docs/compare.md lists the rules. */
#ifndef PCLK_ANALYSIS_COMPARE_GATE_H
#define PCLK_ANALYSIS_COMPARE_GATE_H

#include "analysis/compare.h"

/* A pass requires that an increase of the limit plus this many percentage points is excluded. */
constexpr double PCLK_GATE_TOLERANCE_PERCENT = 10;
constexpr size_t PCLK_MAX_FINDINGS = 16;

typedef enum pclk_gate_result {
    PCLK_GATE_PASS,
    PCLK_GATE_REGRESSION,
    PCLK_GATE_INCONCLUSIVE
} pclk_gate_result;

/* In order of precedence: the first finding determines the result. Each comment names the members
 * of pclk_finding that are set. */
typedef enum pclk_finding_kind {
    /* Inconclusive, whatever the metrics show. */
    PCLK_FINDING_INCOMPLETE_RUN, /* run, reference_run */
    PCLK_FINDING_LOST_FRAMES,    /* run */
    /* A regression. */
    PCLK_FINDING_REGRESSION,  /* segment, change */
    PCLK_FINDING_NEW_FREEZES, /* segment */
    /* Inconclusive. */
    PCLK_FINDING_TOO_FEW_FRAMES,    /* segment */
    PCLK_FINDING_NO_COMMON_METRIC,  /* segment */
    PCLK_FINDING_INCOMPLETE_GPU,    /* segment */
    PCLK_FINDING_MISSING_PASSES,    /* segment */
    PCLK_FINDING_LONG_LOADING,      /* run, reference_run */
    PCLK_FINDING_UNCOMPARED_FRAMES, /* run */
    PCLK_FINDING_SLOWER_THAN_CAP,   /* segment, change */
    PCLK_FINDING_WIDE_INTERVAL      /* segment, change */
} pclk_finding_kind;

typedef struct pclk_finding {
    pclk_finding_kind kind;
    const pclk_segment_comparison *segment;
    const pclk_change *change;
    const pclk_run *run, *reference_run;
} pclk_finding;

typedef struct pclk_gate {
    double limit_percent;
    pclk_gate_result result;
    size_t finding_count;
    pclk_finding findings[PCLK_MAX_FINDINGS]; /* by kind; those of lower precedence are dropped */
} pclk_gate;

/* With a `limit_percent` of NaN, there are only the findings that do not depend on a limit. */
pclk_gate pclk_evaluate_gate(const pclk_comparison *comparison, double limit_percent);

#endif
