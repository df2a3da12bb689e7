/* Turns accounting records, of whatever format, into the jobs of a trace. */
#pragma once

#include "workloads/accounting/fields.h"
#include "workloads/reader.h"

/* What to run on the cluster for an export that has every column that gresim uses. */
#define SACCT_COMMAND                                                                              \
    "TZ=UTC sacct --allusers --allocations --duplicates --parsable2 --starttime=YYYY-MM-DD "       \
    "--endtime=now --format=JobID,JobName,User,Account,Partition,QOS,Reservation,State,Submit,"    \
    "Eligible,Start,End,Elapsed,Timelimit,ReqNodes,ReqCPUS,ReqMem,ReqTRES,NCPUS,AllocTRES,"        \
    "NodeList,Constraints"

/* NULL if the stored job scripts cannot be read. */
Accounting *accounting_new(JobReader *reader, GError **error);
void accounting_free(Accounting *accounting);

/* `line` is where the row begins in the input. */
bool accounting_add(Accounting *accounting, const Row *row, const Input *input, int line,
                    GError **error);

/* No row so far named a GRES. The site may not account for them, so no GPU time is not a 0. */
void accounting_doubt_gpus(Accounting *accounting);

/* After the last row: settles what takes several rows to see, and fills in the census. */
void accounting_finish(Accounting *accounting);
