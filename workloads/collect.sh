#!/bin/sh
# Collects what gresim needs from a live Slurm cluster into one folder. It only reads.
# It is one file, awk programs included, so that it can be copied to a login node alone.
set -eu

usage() {
    cat <<END
usage: ${0##*/} FOLDER [FIRST_MONTH [LAST_MONTH]]

Exports the cluster's configuration, accounts, outages, reservations and jobs into a new FOLDER.
Months are written as 2026-01; without them, it takes the last twelve and this one. Then:

  gresim run FOLDER --config FOLDER
END
}

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# noting_failure COMMAND...: sh forgets the status of all but a pipeline's last command.
noting_failure() {
    "$@" 2>.errors || : >.failed
}

failed() {
    [ -e .failed ] && rm .failed
}

# ---- Dates

# Months since the year 0, and back.
month_number() {
    case $1 in
    [12][0-9][0-9][0-9]-0[1-9] | [12][0-9][0-9][0-9]-1[0-2]) ;;
    *) die "$1 is not a month such as 2026-01" ;;
    esac
    set -- "${1%-*}" "${1#*-}"
    echo $(($1 * 12 + ${2#0} - 1))
}

month_name() {
    printf '%d-%02d' $(($1 / 12)) $(($1 % 12 + 1))
}

minutes_in() {
    case $(($1 % 12 + 1)) in
    2) set -- $(($1 / 12)) && echo $(((28 + ($1 % 4 == 0 && ($1 % 100 || $1 % 400 == 0))) * 1440)) ;;
    4 | 6 | 9 | 11) echo $((30 * 1440)) ;;
    *) echo $((31 * 1440)) ;;
    esac
}

# time_at MONTH MINUTE: no later than the month's end.
time_at() {
    [ "$2" -lt "$(minutes_in "$1")" ] || set -- $(($1 + 1)) 0
    printf '%s-%02dT%02d:%02d:00' "$(month_name "$1")" $(($2 / 1440 + 1)) $(($2 / 60 % 24)) $(($2 % 60))
}

is_future() {
    awk -v time="$1" -v now="$(date +%Y-%m-%dT%H:%M:%S)" 'BEGIN { exit !(time > now) }'
}

# ---- Secrets

# without_passwords [lua]: in Lua, only a quoted value can be one.
without_passwords() {
    awk -v lua="${1:-}" '
    BEGIN {
        key = "(^|[^a-z0-9_/])[a-z0-9_]*(pass|passwd|password|secret|token|api_?key)[ \t]*=[ \t]*"
        value = "^(\"[^\"]*\"|\047[^\047]*\047" (lua ? "" : "|[^ \t]+") ")"
    }
    {
        gsub(/:\/\/[^\/ \t]*@/, "://")
        for (done = ""; match(tolower($0), key);) {
            done = done substr($0, 1, RSTART + RLENGTH - 1)
            $0 = substr($0, RSTART + RLENGTH)
            sub(value, lua ? "\"hidden\"" : "hidden")
        }
        print done $0
    }'
}

without_comments() {
    sed -e 's/^#.*//' -e 's/\([^\\]\)#.*/\1/'
}

# The options of sbatch, salloc and srun. read_option(word) sets:
#   name      the long name, or "" if the option is not known
#   class     flag; amount or names, which bear on scheduling; other; or text, which may be secret
#   value     what is attached to the word, and `stem`, the word without it
#   detached  whether the value is the next word instead
options_awk='
function define(class, list,    count, items, i, parts) {
    count = split(list, items, " ")
    for (i = 1; i <= count; i++) {
        if (sub(/\?$/, "", items[i]))
            optional[substr(items[i], 1, index(items[i] ":", ":") - 1)] = 1
        split(items[i], parts, ":")
        class_of[parts[1]] = class
        if (parts[2] != "")
            name_of[parts[2]] = parts[1]
    }
}

BEGIN {
    define("flag", "bell consolidate-segments contiguous disable-status:X exact external " \
        "hold:H ignore-pbs label:l multi-prog no-allocate:Z no-bell no-requeue no-shell " \
        "overcommit:O overlap parsable preserve-env:E quiet:Q quit-on-interrupt reboot " \
        "requeue spread-job spread-segments stepmgr test-only unbuffered:u use-min-nodes " \
        "verbose:v wait:W")
    define("amount", "array:a begin:b core-spec:S cores-per-socket cpus-per-gpu " \
        "cpus-per-task:c deadline dependency:d extra-node-info:B gpus:G gpus-per-node " \
        "gpus-per-socket gpus-per-task immediate:I? mem mem-per-cpu mem-per-gpu mem-update " \
        "mincpus nice? no-kill:k? nodes:N ntasks:n ntasks-per-core ntasks-per-gpu " \
        "ntasks-per-node ntasks-per-socket ntasks-per-tres oversubscribe:s? priority segment " \
        "sockets-per-node switches tasks-per-node thread-spec threads-per-core time:t " \
        "time-min tmp uid")
    define("names", "account:A bb bbf constraint:C distribution:m exclude:x exclusive? gres " \
        "gres-flags hint kill-on-invalid-dep licenses:L mcs-label nodefile:F nodelist:w " \
        "partition:p prefer qos:q reservation resources tres-per-task")
    define("other", "acctg-freq batch bcast? chdir:D cluster cluster-constraint clusters:M " \
        "compress? container container-id container-type context cpu-bind cpu-freq delay-boot " \
        "epilog error:e export-file get-user-env? gid gpu-bind gpu-freq input:i job-name:J " \
        "jobid kill-command:K? kill-on-bad-exit? mail-type mem-bind mpi network oom-kill-step? " \
        "open-mode output:o profile prolog propagate? pty? relative:r resv-ports? signal " \
        "slurmd-debug task-epilog task-prolog threads:T tres-bind wait-all-nodes wckey x11?")
    define("text", "comment export extra mail-user wrap")
}

# A long name may be cut short, as long as it begins only one.
function long_name(typed,    known, found) {
    if (typed in class_of)
        return typed
    for (known in class_of)
        if (index(known, typed) == 1) {
            if (found != "")
                return ""
            found = known
        }
    return found
}

function read_option(word,    at, letter) {
    if (word ~ /^--/) {
        at = index(word "=", "=")
        name = long_name(substr(word, 3, at - 3))
    } else {
        for (at = 2; at <= length(word); at++) {
            letter = substr(word, at, 1)
            name = letter in name_of ? name_of[letter] : ""
            if (name == "" || class_of[name] != "flag")
                break
        }
    }
    class = name == "" ? "text" : class_of[name]
    stem = substr(word, 1, at)
    value = substr(word, at + 1)
    detached = name != "" && class != "flag" && !(name in optional) && word == stem && word !~ /=$/
}
'

# Reads `sacct --batch-script`, and prints each heading with the directives that Slurm read.
# A script can contain what looks like a heading. Then one is repeated or was not asked for: the
# program prints nothing and exits with 3. If only one job was asked for, the first is the true one.
scripts_awk='
BEGIN {
    asked_count = split(ids, list, ",")
    for (i = 1; i <= asked_count; i++)
        awaited[list[i] + 0] = 1
    while (length(rule) < 80)
        rule = rule "-"
}

# Moves the next word of `rest` into `typed`, and without its quotes into `bare`.
function next_word(    at, c, quote) {
    sub(/^[ \t\r\f\v]+/, "", rest)
    bare = ""
    for (at = 1; at <= length(rest); at++) {
        c = substr(rest, at, 1)
        if (c == "\\")
            bare = bare substr(rest, ++at, 1)
        else if (quote != "" && c == quote)
            quote = ""
        else if (quote == "" && (c == "\"" || c == "\047"))
            quote = c
        else if (quote == "" && c ~ /[# \t\r\f\v]/)
            break
        else
            bare = bare c
    }
    typed = substr(rest, 1, at - 1)
    rest = substr(rest, at)
    return bare != "" # at an empty word too, sbatch leaves the line
}

# `due` is the class of an option whose value is yet to come, perhaps on the next line.
function safe_word(    owner) {
    owner = due
    due = ""
    if (owner != "")
        return owner == "text" ? "hidden" : typed
    if (bare !~ /^-./)
        return tolower(bare) ~ /^(hetjob|packjob)$/ ? typed : "hidden"
    read_option(bare)
    if (detached)
        due = class
    return class == "text" && value != "" ? stem "hidden" : typed
}

function take_line(line,    directive) {
    if (!in_preamble)
        return
    if (match(line, /^(#SBATCH|#SLURM|[ \t]*#SCRON)/)) {
        directive = substr(line, 1, RLENGTH)
        rest = substr(line, RLENGTH + 1)
        sub(/^[ \t]+/, "", directive)
        while (next_word())
            directive = directive " " safe_word()
        kept[++kept_count] = directive
    } else if (line !~ /^[ \t\r\f\v]*(#|$)/)
        in_preamble = 0
}

function take_heading(id) {
    in_preamble = (id + 0) in awaited && !(asked_count == 1 && kept_count)
    if (!in_preamble) {
        ambiguous = asked_count > 1
        return
    }
    delete awaited[id + 0]
    due = ""
    kept[++kept_count] = "Batch Script for " id "\n" rule
}

# After a script that does not end its last line, the heading is on that line.
$0 == rule && match(previous, /Batch Script for [0-9][][0-9_+,%:.x-]*$/) {
    id = substr(previous, RSTART + length("Batch Script for "))
    take_line(substr(previous, 1, RSTART - 1))
    take_heading(id)
    previous = ""
    next
}

{
    take_line(previous)
    previous = $0
}

END {
    take_line(previous)
    if (ambiguous)
        exit 3
    for (i = 1; i <= kept_count; i++)
        print kept[i]
}
'

# safe_submit_line(line, job_name) keeps the options that bear on scheduling.
# Slurm stores the words without their quotes, so nothing shows where the text of --wrap, --export
# or --comment ends. From there on, an option is kept only if its value is made of numbers and of
# words that the folder holds anyway, and it stays `pending` until what follows bears it out.
submit_line_awk='
BEGIN {
    split("after afterany afterburstbuffer aftercorr afternotok afterok singleton now today " \
        "tomorrow midnight noon elevenses fika teatime am pm infinite unlimited top block cyclic " \
        "fcyclic plane arbitrary pack nopack user mcs topo compute memory bound multithread " \
        "nomultithread enforce disable binding one multiple task tasks per sharing allow yes no " \
        "cpu gpu gres none", list, " ")
    for (i in list)
        vocabulary[list[i]] = 1
    while ((getline line <".vocabulary") > 0)
        vocabulary[line] = 1
}

function is_harmless(text,    count, parts, i) {
    if (class == "names" && text != "" && text !~ /[A-Za-z]/)
        return 0
    count = split(tolower(text), parts, /[][,:=_.+*%@&|?()\/-]/)
    for (i = 1; i <= count; i++) {
        if (parts[i] ~ /^[0-9]*$|^[0-9]+([kmgtp]i?b?|t[0-9]+|(second|minute|hour|day|week)s?)$/)
            continue
        sub(/[0-9]+$/, "", parts[i])
        if (!(parts[i] in vocabulary))
            return 0
    }
    return 1
}

function keep(text) {
    if (in_doubt)
        pending = pending " " text
    else
        safe = safe " " text
}

function confirm_pending() {
    safe = safe pending
    pending = ""
}

# Returns how many of the following words belong to the option.
function take_option(at, job_name,    typed, extra, parts) {
    read_option(typed = words[at])
    if (extra = detached) {
        value = words[at + 1]
        typed = typed " " value
    }
    if (name == "job-name" && index(job_name, value " ") == 1)
        return extra + split(job_name, parts, " ") - 1
    if (name == "" && in_doubt)
        pending = wrapped ? "" : pending
    else if (class == "text") {
        confirm_pending()
        safe = safe " " (name != "" ? "--" name "=hidden" : value != "" ? stem "hidden" : stem)
        if (name != "" || value != "")
            in_doubt = in_text = 1
        wrapped = wrapped || name == "wrap"
        return extra
    } else if (in_doubt && class != "other" && !is_harmless(value))
        pending = wrapped ? "" : pending
    else if (class != "other")
        keep(typed)
    in_text = in_text && name == ""
    return extra
}

function safe_submit_line(line, job_name,    count, at, command, may_be_script) {
    if (!(count = split(line, words, " ")))
        return ""
    command = words[1]
    sub(/.*\//, "", command)
    safe = command
    pending = in_doubt = in_text = wrapped = ""
    for (at = 2; at <= count; at++) {
        if (words[at] ~ /^-./ && words[at] != "--")
            at += take_option(at, job_name)
        else if (words[at] == ":")
            keep(":")
        else if (wrapped) # --wrap goes with no script, so this is still its command
            pending = ""
        else if (in_text && command == "sbatch" && words[at] !~ /^[^=]*[.\/][^=]*$/)
            may_be_script = 1
        else {
            confirm_pending()
            safe = safe " hidden"
            while (command == "srun" && at < count && words[at + 1] != ":")
                at++
            if (command != "srun" || at == count)
                return safe
            in_doubt = 1 # the next component of a heterogeneous job
        }
    }
    return safe (may_be_script && !wrapped ? " hidden" : pending)
}
'

# ---- The cluster

# save FILE COMMAND...: a replay can do without what a site keeps private.
save() {
    file=$1
    shift
    if ! "$@" >"$file" || ! [ -s "$file" ]; then
        rm -f "$file"
        echo "Going on without $file." >&2
    fi
}

# setting NAME [FILE]
setting() {
    sed -n "s/^$1  *= *//p" "${2:-scontrol-show-config.txt}"
}

collect_config() {
    noting_failure scontrol show config | without_passwords >scontrol-show-config.txt
    if failed || ! [ -s scontrol-show-config.txt ]; then
        die "scontrol cannot reach the controller: $(cat .errors)"
    fi
    cluster=$(setting ClusterName)
    sacctmgr show config 2>/dev/null | sed -n '/^SlurmDBD configuration/,$p' |
        sed -n -e '/^PrivateData/p' -e '/^SlurmUser/p' >.slurmdbd
}

# A file that includes others is left to the dumps, which hold the same.
collect_cluster() {
    scontrol --all --future show nodes >scontrol-show-nodes.txt
    scontrol --all show partitions >scontrol-show-partitions.txt
    save scontrol-show-topology.txt scontrol show topology
    save scontrol-show-res.txt scontrol show reservations
    save scontrol-show-licenses.txt scontrol show licenses
    save sdiag.txt sdiag
    conf=$(setting SLURM_CONF)
    for name in slurm.conf gres.conf topology.conf topology.yaml; do
        if [ -r "${conf%/*}/$name" ] && ! grep -qi '^[[:space:]]*include' "${conf%/*}/$name"; then
            without_comments <"${conf%/*}/$name" | without_passwords >"$name"
        fi
    done
    for name in job_submit.lua cli_filter.lua; do
        [ ! -r "${conf%/*}/$name" ] || without_passwords lua <"${conf%/*}/$name" >"$name"
    done
}

# ---- PrivateData

# A coordinator is not one: it sees only its own accounts.
is_operator() {
    case $(id -u) in 0) return ;; esac
    case $(setting SlurmUser .slurmdbd) in *"($(id -u))" | "$(id -un)") return ;; esac
    sacctmgr -nP show user "$(id -un)" format=AdminLevel 2>/dev/null | grep -Eq '^(Operator|Admin)'
}

# hides KIND FILE: whether the PrivateData in that file keeps KIND from this user.
hides() {
    [ -z "$operator" ] && setting PrivateData "$2" | grep -qi "$1"
}

refuse_private_jobs() {
    die "PrivateData $1 other users' jobs from $(id -un), so the export would not be the" \
        "cluster's. Run this as root, as SlurmUser, or as a user whose AdminLevel is Operator or" \
        "Administrator; being a coordinator is not enough."
}

# Where slurmdbd does not say that jobs are public, or slurm.conf says otherwise, the jobs must.
check_others_were_seen() {
    [ -z "$operator" ] || return 0
    if hides jobs scontrol-show-config.txt || [ -z "$(setting PrivateData .slurmdbd)" ]; then
        grep -qvxF "$(id -un)" .users || refuse_private_jobs "seems to hide"
    fi
}

# save_if_public KIND CONFIG FILE COMMAND...: one user's part of a table would pass for the whole.
save_if_public() {
    if hides "$1" "$2"; then
        echo "Going on without $3: PrivateData hides $1 from all but operators." >&2
    else
        shift 2
        save "$@"
    fi
}

# ---- Accounts, outages and reservations

# known_fields ENTITY FIELD...: those that this release of sacctmgr has, each after a comma.
known_fields() {
    entity=$1
    shift
    for field; do
        if sacctmgr show "$entity" id=1 format="$field" >/dev/null 2>&1; then printf ,%s "$field"; fi
    done
}

collect_accounts() {
    limits=Priority,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpJobsAccrue,GrpSubmit,GrpWall
    limits=$limits,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,MinPrioThreshold
    fields=ID,Cluster,Account,User,Partition,ParentName,Share,QOS,DefaultQOS,$limits
    fields=$fields,MaxJobs,MaxJobsAccrue,MaxSubmit$(known_fields assoc Flags)
    save_if_public users .slurmdbd associations.txt \
        sacctmgr -P show assoc withdeleted cluster="$cluster" format="$fields"

    fields=Name,ID,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThres,UsageFactor
    fields=$fields,$limits,MinTRES
    for holder in User Account; do
        fields=$fields,MaxTRESPer$holder,MaxJobsPer$holder,MaxJobsAccruePer$holder
        fields=$fields,MaxSubmitJobsPer$holder$(known_fields qos MaxTRESRunMinsPer$holder)
    done
    save qos.txt sacctmgr -P show qos withdeleted format="$fields$(known_fields qos LimitFactor)"

    if [ -z "$operator" ] || ! sacctmgr dump "$cluster" file=accounts.cfg >/dev/null 2>&1; then
        rm -f accounts.cfg
    fi
    save tres.txt sacctmgr -P show tres
    save transactions.txt sacctmgr -P show transaction format=TimeStamp,Action,Actor,Where,Info
    save_if_public usage scontrol-show-config.txt sshare-at-end.txt sshare --all --long -P
}

# What began before the first month and reaches into it is listed too.
collect_events() {
    set -- cluster="$cluster" start="$(month_name "$first")-01"
    save_if_public events .slurmdbd events.txt sacctmgr -P show event event=node "$@" \
        format=NodeName,TimeStart,TimeEnd,State,TRES,Reason
    save_if_public events .slurmdbd cluster-events.txt sacctmgr -P show event event=cluster "$@" \
        format=TimeStart,TimeEnd,ClusterNodes,TRES
    save_if_public reservations .slurmdbd reservations.txt sacctmgr -P show reservation "$@" \
        format=Name,ID,TimeStart,TimeEnd,NodeName,Flags,TRES,Associations
}

# A directory service may not list its users, so those with jobs are also looked up by name.
collect_groups() {
    awk '{
        for (i = 1; i <= NF; i++)
            if (sub(/^(Allow)?Groups=/, "", $i) && $i != "ALL" && $i != "(null)")
                for (count = split($i, names, ","); count; count--)
                    if (!seen[names[count]]++)
                        print names[count]
    }' scontrol-show-*.txt | while read -r group; do
        getent group -- "$group" | sed 's/:[^:]*/:x/' | grep . || echo "Found no group $group." >&2
    done >.groups
    [ -s .groups ] || return 0
    { getent passwd && xargs getent passwd -- <.users || :; } | awk -F: -v OFS=: '
    !reading_groups {
        if (!seen[$1]++)
            primary[$4] = primary[$4] "," $1
        next
    }
    {
        count = split($4 primary[$3], names, ",")
        $4 = ""
        for (i = 1; i <= count; i++)
            if (names[i] != "" && !listed[$1, names[i]]++)
                $4 = $4 ($4 == "" ? "" : ",") names[i]
        print
    }' - reading_groups=1 .groups >groups.txt
}

# ---- Jobs

# Reads sacct's rows, in which every cell ends with `delimiter`, and prints one line for each.
# Of the rows that several queries return, each prints those that begin between `from` and `to`.
rows_awk='
BEGIN {
    column_count = split(columns, names, ",")
    for (i = 1; i <= column_count; i++)
        column[names[i]] = i
    of_steps = "TotalCPU" in column
    begins = column[of_steps ? "Start" : "Eligible"]
}

{
    row = row $0
    if (split(row, cells, delimiter) <= column_count) {
        row = row " "
        next
    }
    has_bar = index(row, "|")
    row = ""
    if (cells[begins] < from || (to != "" && cells[begins] >= to) || (of_steps && cells[1] !~ /\./))
        next
    gsub(/[\r\f\v]/, " ", cells[column_count])
    if ("SubmitLine" in column)
        cells[column_count] = safe_submit_line(cells[column_count], cells[column["JobName"]])
    if (has_bar && !of_steps)
        gsub(/\|/, "_", cells[column["JobName"]])
    line = cells[1]
    for (i = 2; i <= column_count; i++)
        line = line "|" cells[i]
    print line
}

END { exit row != "" }
'

# known_columns COLUMN...: those that this release of sacct has, with commas between.
known_columns() {
    sacct --helpformat | awk -v wanted="$*" '
    { for (i = 1; i <= NF; i++) known[tolower($i)] = 1 }
    END {
        count = split(wanted, names, " ")
        for (i = 1; i <= count; i++)
            if (tolower(names[i]) in known)
                printf "%s%s", printed++ ? "," : "", names[i]
    }'
}

# export_month FILE COLUMNS OPTION...: in one query, or in shorter ones once slurmdbd refuses that.
export_month() {
    file=$1 columns=$2 minute=0 length=$(minutes_in "$month")
    shift 2
    echo "$columns" | sed 's/,/|/g' >"$file"
    while start=$(time_at "$month" $minute) && [ $minute -lt "$length" ] && ! is_future "$start"; do
        end=$(time_at "$month" $((minute + query_minutes)))
        from=$start to=$end
        [ $minute -gt 0 ] || from=
        [ $((minute + query_minutes)) -lt "$length" ] || to=
        noting_failure sacct --allusers --local --duplicates --noconvert --noheader --parsable \
            --delimiter="$delimiter" --format="$columns" --starttime="$start" --endtime="$end" "$@" |
            awk -v columns="$columns" -v delimiter="$delimiter" -v from="$from" -v to="$to" \
                "$options_awk$submit_line_awk$rows_awk" >.rows ||
            die "sacct's answer for $start to $end is cut short. $(cat .errors)"
        if ! failed; then
            cat .rows >>"$file"
            minute=$((minute + query_minutes))
        elif grep -Eqi 'too wide|exceeds size limit' .errors && [ $query_minutes -gt 1 ]; then
            query_minutes=$((query_minutes / 2))
        else
            die "sacct failed for $start to $end: $(cat .errors)"
        fi
    done
}

# fetch_scripts ID,ID,...: halves the list until no script's text can be taken for a heading.
fetch_scripts() {
    status=0
    noting_failure sacct --allusers --local --allocations --batch-script --jobs="$1" \
        --starttime="$(time_at "$month" 0)" --endtime="$(time_at $((month + 1)) 0)" |
        awk -v ids="$1" "$options_awk$scripts_awk" >>job-scripts.txt || status=$?
    ! failed || die "sacct failed to fetch job scripts: $(cat .errors)"
    [ $status != 0 ] || return 0
    [ $status = 3 ] || die "cannot write job-scripts.txt"
    # shellcheck disable=SC2046 # two words
    set -- $(echo "$1" | awk -F, '{ for (i = 1; i <= NF; i++) printf "%s%s", $i, i == int(NF / 2) || i == NF ? " " : "," }')
    fetch_scripts "$1"
    fetch_scripts "$2"
}

# One ID for each job, array or heterogeneous job that the month before did not have. Only an
# operator is given the scripts of others.
collect_scripts() {
    touch .previous-ids
    awk -F'|' -v operator="$operator" -v me="$(id -un)" '
    BEGIN {
        while ((getline id <".previous-ids") > 0)
            fetched[id] = 1
    }
    function ask(id) {
        fetched[id + 0] = 1
        printf "%s%s", id, ++asked % 500 ? "," : "\n"
    }
    NR == 1 || (!operator && $3 != me) { next }
    { printf "%d\n", $1 >".ids" }
    ($1 + 0) in fetched || $1 ~ /\+[1-9]/ { next }
    $1 ~ /^[0-9_+]+$/ { ask($1); next }
    { unstarted_arrays[$1 + 0] = 1 }
    END {
        printf "" >".ids"
        for (id in unstarted_arrays)
            if (!(id in fetched))
                ask(id)
        if (asked % 500)
            print ""
    }' "$1" >.batches
    mv .ids .previous-ids
    while read -r batch; do
        fetch_scripts "${batch%,}" </dev/null
    done <.batches
}

gathers_usage() {
    { setting JobAcctGatherType && setting AcctGatherEnergyType; } | grep -Eqv 'none|null'
}

# The site's names for its nodes, features, partitions, accounts and so on, for is_harmless().
list_vocabulary() {
    cat ./*.txt | awk -F'[^A-Za-z0-9]+' '{
        for (i = 1; i <= NF; i++) {
            word = tolower($i)
            sub(/[0-9]+$/, "", word)
            if (!seen[word]++)
                print word
        }
    }' >.vocabulary
}

# A job that spans two months appears in both, and gresim reads it once.
collect_jobs() {
    job_columns=JobID,JobName,User,Account,Partition,QOS,Reservation,State,Submit,Eligible,Start,End
    job_columns=$job_columns,Elapsed,Timelimit,ReqNodes,ReqCPUS,ReqMem,ReqTRES,NNodes,NCPUS
    job_columns=$job_columns,AllocTRES,NodeList,$(known_columns JobIDRaw Flags Reason Restarts \
        Suspended FailedNode QOSREQ ReqReservation ReservationId AssocID UID Group Licenses \
        Exclusive OverSubscribe SegmentSize Constraints Priority SubmitLine)
    job_columns=${job_columns%,}
    usage_columns=JobID,JobIDRaw,Start,End,NNodes,NTasks,NCPUS,TotalCPU,MaxRSS,ConsumedEnergyRaw
    usage_columns=$usage_columns,TRESUsageInAve,TRESUsageInMax,TRESUsageInTot
    delimiter=$(printf '\037%s\037' $$) # unlike "|", in no job's name or command
    query_minutes=$((32 * 1440))
    list_vocabulary
    : >.users
    month=$first
    while [ "$month" -le "$last" ]; do
        name=$(month_name "$month")
        echo "Jobs of $name" >&2
        export_month "jobs-$name.txt" "$job_columns" --allocations
        awk -F'|' 'NR > 1 && $3 != "" && !seen[$3]++ { print $3 }' "jobs-$name.txt" >>.users
        case $(setting AccountingStoreFlags) in *job_script*) collect_scripts "jobs-$name.txt" ;; esac
        gzip "jobs-$name.txt"
        if gathers_usage; then
            export_month "usage-$name.txt" "$usage_columns"
            gzip "usage-$name.txt"
        fi
        month=$((month + 1))
    done
    [ -s job-scripts.txt ] || rm -f job-scripts.txt
}

case ${1:-} in
-h | --help) usage && exit ;;
'' | -*) usage >&2 && exit 2 ;;
esac
export TZ=UTC LC_ALL=C SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0
now=$(month_number "$(date +%Y-%m)")
first=$(month_number "${2:-$(month_name $((now - 12)))}")
last=$(month_number "${3:-$(month_name "$now")}")
[ "$last" -le "$now" ] || last=$now
[ "$first" -le "$last" ] || die "the first month is after the last"
command -v sacct >/dev/null || die "Slurm's commands are not on PATH; run this on a login node"

# The files stay out of sight until all are whole.
umask 077 # the folder tells who ran what
mkdir -- "$1" || die "name a folder that does not exist yet"
CDPATH='' cd -- "$1"
folder=$PWD
trap 'cd / && rm -rf "$folder"' EXIT
trap 'exit 2' HUP INT TERM
mkdir .unfinished
cd .unfinished

collect_config
operator=
! is_operator || operator=yes
! hides jobs .slurmdbd || refuse_private_jobs "in slurmdbd.conf hides"
collect_cluster
collect_accounts
collect_events
collect_jobs
check_others_were_seen
collect_groups

mv ./* ..
cd ..
rm -r .unfinished
trap - EXIT
echo "Done. Next: gresim inspect $1 --config $1" >&2
