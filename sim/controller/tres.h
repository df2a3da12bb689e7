/* Trackable resources: what limits, billing and priority count. */
#pragma once

#include "model/alloc/alloc.h"

typedef enum {
    TRES_CPU,
    TRES_MEM,
    TRES_NODE,
    TRES_BILLING,
    TRES_GRES,
    TRES_LICENSE,
    TRES_OTHER
} TresKind;

typedef struct {
    TresKind kind;
    const char *name, *type; /* of a GRES or licence; they compare without regard to case */
} Tres;

typedef struct {
    Tres tres;
    double weight;
} WeightedTres;

/* A partition's TRESBillingWeights. Without any, a job is billed for its CPUs. */
typedef struct {
    WeightedTres *weights;
    int count;
    const PrioritySettings *settings;
} Billing;

typedef struct {
    const char *name;
    int index; /* in the site's licences */
    int64_t count;
} LicenseUse;

/* What a job holds or, without a placement, asks for. */
typedef struct {
    Totals totals;
    const Cluster *cluster;
    const Needs *needs;
    const Placement *placement;
    const LicenseUse *licenses;
    int license_count;
    const Billing *billing;
} TresUse;

Tres tres_parse(const char *text);
WeightedTres *tres_parse_weights(const TresWeight *weights, int count); /* for g_free */

int64_t tres_amount(const Tres *tres, const TresUse *use);
double tres_billing(const TresUse *use);

/* How much these nodes have in all, and what a job that held all of that would be billed. */
int64_t tres_capacity(const Tres *tres, const Site *site, const NodeSet *nodes);
int64_t tres_billing_capacity(const Billing *billing, const Site *site, const NodeSet *nodes);
