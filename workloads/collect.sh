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
    year=$(($1 / 12))
    case $(($1 % 12 + 1)) in
    2) days=$((28 + (year % 4 == 0 && (year % 100 || year % 400 == 0)))) ;;
    4 | 6 | 9 | 11) days=30 ;;
    *) days=31 ;;
    esac
    echo $((days * 1440))
}

# time_at MONTH MINUTE: no later than the month's end.
time_at() {
    [ "$2" -lt "$(minutes_in "$1")" ] || set -- $(($1 + 1)) 0
    printf '%s-%02dT%02d:%02d:00' "$(month_name "$1")" \
        $(($2 / 1440 + 1)) $(($2 / 60 % 24)) $(($2 % 60))
}

is_future() {
    awk -v time="$1" -v now="$(date +%Y-%m-%dT%H:%M:%S)" 'BEGIN { exit !(time > now) }'
}

# ---- Secrets

# without_passwords [lua]: in Lua, only a quoted value can be one. In scontrol's "Key = value", it
# is the rest of the line.
without_passwords() {
    awk -v lua="${1:-}" '
    BEGIN {
        key = "(^|[^a-z0-9_/])[a-z0-9_]*(pass|passwd|password|secret|token|api_?key)[ \t]*=[ \t]*"
        quoted = "^(\"[^\"]*\"|\047[^\047]*\047)"
    }
    {
        gsub("://[^/ \t]*@", "://")
        for (done = ""; match(tolower($0), key);) {
            done = done substr($0, 1, RSTART + RLENGTH - 1)
            $0 = substr($0, RSTART + RLENGTH)
            if (lua)
                sub(quoted, "\"hidden\"")
            else
                sub(done ~ /^[A-Za-z]+  += $/ ? ".+" : quoted "|^[^ \t]+", "hidden")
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

# Reads `sacct --batch-script` for the jobs in `numbers`, and prints each heading with the
# directives that Slurm read. A script can contain what looks like a heading. Then one is repeated or
# was not asked for: the program prints nothing and exits with 3. Of one job, the first is true.
scripts_awk='
BEGIN {
    asked_count = split(numbers, list, ",")
    for (i = 1; i <= asked_count; i++)
        awaited[list[i]] = 1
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

# `marker` begins a directive of this script. It is empty once there can be no more.
function take_line(line,    directive) {
    if (marker == "")
        return
    if (line == "# This job was submitted through scrontab" && !lines_taken)
        marker = "#SCRON"
    else if (match(line, marker == "#SCRON" ? "^[ \t]*#SCRON" : "^#(SBATCH|SLURM)")) {
        rest = substr(line, RLENGTH + 1)
        for (directive = marker; next_word();)
            directive = directive " " safe_word()
        kept[++kept_count] = directive
        lines_taken++
    } else if (line !~ /^[ \t\r\f\v]*(#|$)/ || line == "# This script was created by sbatch --wrap.")
        marker = ""
}

function take_heading(id,    number) {
    number = id
    sub(/[_+].*/, "", number)
    marker = due = lines_taken = ""
    if (ambiguous = ambiguous || !(number in awaited))
        return
    delete awaited[number]
    marker = "#SBATCH"
    kept[++kept_count] = "Batch Script for " id "\n" rule
}

# After a script that does not end its last line, the heading is on that line.
$0 == rule && match(previous, /Batch Script for [0-9]+(\+[0-9]+|_[0-9]+|_\[[-0-9,:%.]*\]?)?$/) {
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
    if (ambiguous && asked_count > 1)
        exit 3
    for (i = 1; i <= kept_count; i++)
        print kept[i]
}
'

# safe_submit_line(line, job_name) keeps the options that bear on scheduling.
# Slurm stores the words without their quotes, so nothing shows where the text of --wrap, --export
# or --comment ends. From there on, an option is kept only if its value is made of numbers and of
# the site's own names, and it stays `pending` until what follows bears it out.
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
    if (text == "" ? detached : class == "names" && text !~ /[A-Za-z]/)
        return 0
    text = tolower(text)
    gsub(/\[|\]|gres\//, ",", text)
    count = split(text, parts, /[-,:=_.+*%@&|?()]/)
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

# --wrap goes with no script, so a word that is no option shows that its command is still going on.
function pass_over() {
    if (wrapped)
        pending = ""
}

function take_text() {
    confirm_pending()
    safe = safe " " (name != "" ? "--" name "=hidden" : value != "" ? stem "hidden" : stem)
    wrapped = wrapped || name == "wrap"
    in_text = name == "export" ? value ~ /=/ : name == "" ? value != "" : name != "mail-user"
    in_doubt = in_doubt || in_text
}

# Returns how many of the following words belong to the option.
function take_option(at, job_name,    typed, parts) {
    read_option(typed = words[at])
    if (detached)
        typed = typed " " (value = words[at + 1])
    if (in_doubt && (name == "" || (class != "text" && class != "other" && !is_harmless(value))))
        pass_over()
    else if (class == "text")
        take_text()
    else {
        in_text = 0
        if (class != "other")
            keep(typed)
    }
    if (name == "job-name" && index(job_name, value " ") == 1)
        return detached + split(job_name, parts, " ") - 1
    return detached
}

function looks_like_script(word, job_name) {
    return word == job_name || word ~ /^[^=]*[.\/][^=]*$/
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
        else if (wrapped)
            pass_over()
        else if (in_text && command == "sbatch" &&
                 (line ~ / --wrap[= ]/ || !looks_like_script(words[at], job_name)))
            may_be_script = 1
        else {
            confirm_pending()
            safe = safe " hidden"
            while (command == "srun" && at < count && words[at + 1] != ":")
                at++
            if (command != "srun" || at == count)
                return safe
            in_doubt = 1 # perhaps the next component of a heterogeneous job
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

setting() {
    sed -n "s/^$1  *= *//p" scontrol-show-config.txt
}

collect_config() {
    noting_failure scontrol show config | without_passwords >scontrol-show-config.txt
    if failed || ! [ -s scontrol-show-config.txt ]; then
        die "scontrol cannot reach the controller: $(cat .errors)"
    fi
    cluster=$(setting ClusterName)
}

# A file that includes others is left to the dumps, which hold the same.
collect_cluster() {
    save_if_public nodes scontrol-show-nodes.txt scontrol --all --future show nodes
    save_if_public partitions scontrol-show-partitions.txt scontrol --all show partitions
    save_if_public reservations scontrol-show-res.txt scontrol show reservations
    save scontrol-show-topology.txt scontrol show topology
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
    [ -e slurm.conf ] || { [ -e scontrol-show-nodes.txt ] && [ -e scontrol-show-partitions.txt ]; } ||
        die "cannot list the nodes and partitions. $who_may"
}

# ---- PrivateData

who_may="Run this as root, as SlurmUser, or as a user whose AdminLevel is Operator or Administrator;\
 being a coordinator is not enough."

is_operator() {
    case $(id -u) in 0) return ;; esac
    case $(setting SlurmUser) in *"($(id -u))") return ;; esac
    sacctmgr -nP show user "$(id -un)" format=AdminLevel 2>/dev/null | grep -Eq '^(Operator|Admin)'
}

# save_if_public KIND FILE COMMAND...: one user's part of a table would pass for the whole.
save_if_public() {
    if [ -z "$operator" ] && setting PrivateData | grep -qi "$1"; then
        echo "Going on without $2: PrivateData hides $1 from all but operators." >&2
    else
        shift
        save "$@"
    fi
}

# is_whole FILE: whether slurmdbd gave this user more of a table than PrivateData would, which is
# their own rows and those of the accounts that they coordinate. Only the rows can tell: in 26.05,
# `sacctmgr show config` prints slurm.conf's PrivateData in place of slurmdbd.conf's.
is_whole() {
    [ -z "$operator" ] || return 0
    coordinated=$(sacctmgr -nP show user "$(id -un)" withcoord format=Coordinators 2>/dev/null) || :
    awk -F'|' -v me="$(id -un)" -v coordinated=",$coordinated," '
    NR == 1 {
        for (i = 1; i <= NF; i++)
            column[$i] = i
        next
    }
    $column["User"] != "" && tolower($column["User"]) != tolower(me) &&
        !index(coordinated, "," $column["Account"] ",") { found = 1; exit }
    END { exit !found }' "$1"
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
    save associations.txt sacctmgr -P show assoc withdeleted cluster="$cluster" format="$fields"
    if [ -e associations.txt ] && ! is_whole associations.txt; then
        rm associations.txt
        echo "Going on without associations.txt: PrivateData seems to hide other users." >&2
    fi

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
    save transactions.txt sacctmgr -P show transaction \
        format=TimeStamp,Action,Actor,Cluster,Where,Info
    save_if_public usage sshare-at-end.txt sshare --all --long -P
}

# What began before the first month and reaches into it is listed too.
collect_events() {
    set -- cluster="$cluster" start="$(month_name "$first")-01"
    save events.txt sacctmgr -P show event event=node "$@" \
        format=NodeName,TimeStart,TimeEnd,State,TRES,Reason
    save cluster-events.txt sacctmgr -P show event event=cluster "$@" \
        format=TimeStart,TimeEnd,ClusterNodes,TRES
    save reservations.txt sacctmgr -P show reservation "$@" \
        format=Name,ID,TimeStart,TimeEnd,NodeName,Flags,TRES,Associations
}

# A directory service may not list its users, so those with jobs are also looked up by name.
collect_groups() {
    cat scontrol-show-partitions.txt scontrol-show-res.txt slurm.conf 2>/dev/null | awk '{
        for (i = 1; i <= NF; i++)
            if (sub(/^(Allow)?Groups=/, "", $i) && $i != "ALL" && $i != "(null)")
                for (count = split($i, names, ","); count; count--)
                    if (!seen[names[count]]++)
                        print names[count]
    }' | while read -r group; do
        getent group -- "$group" | sed 's/:[^:]*/:x/' | grep . || echo "Found no group $group." >&2
    done >.groups
    [ -s .groups ] || return 0
    {
        getent passwd || :
        xargs getent passwd -- <.users
    } | awk -F: -v OFS=: '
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

# Reads sacct's rows, in which every cell ends with `delimiter`, and prints one line for each row
# that begins in [from, to) and ends before `ends_by`. An empty bound is none.
rows_awk='
BEGIN {
    column_count = split(columns, names, ",")
    for (i = 1; i <= column_count; i++)
        column[names[i]] = i
    of_steps = "TotalCPU" in column
    begins = column[of_steps ? "Start" : "Eligible"]
}

function is_wanted() {
    return cells[begins] >= from && (to == "" || cells[begins] < to) &&
        (ends_by == "" || cells[column["End"]] < ends_by) && (!of_steps || cells[1] ~ /\./)
}

{
    row = row $0 " "
    if (split(row, cells, delimiter) <= column_count)
        next
    row = ""
    if (!is_wanted())
        next
    if ("SubmitLine" in column) {
        gsub(/[\r\f\v]/, " ", cells[column_count])
        cells[column_count] = safe_submit_line(cells[column_count], cells[column["JobName"]])
    }
    if (!of_steps)
        gsub(/[|\r]/, "_", cells[column["JobName"]])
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

# query FROM TO ENDS_BY OPTION...: adds rows of the period from $start to $end to $file.
# Returns 1 if slurmdbd wants a shorter period.
query() {
    from=$1 to=$2 ends_by=$3 whole=yes
    shift 3
    noting_failure sacct --allusers --local --duplicates --noconvert --noheader --parsable \
        --delimiter="$delimiter" --format="$columns" --starttime="$start" --endtime="$end" "$@" |
        awk -v columns="$columns" -v delimiter="$delimiter" -v from="$from" -v to="$to" \
            -v ends_by="$ends_by" "$options_awk$submit_line_awk$rows_awk" >.rows || whole=
    if failed; then
        [ $query_minutes -gt 1 ] && grep -Eqi 'too wide|exceeds size limit' .errors && return 1
        die "sacct failed for $start to $end: $(cat .errors)"
    fi
    { [ "$whole" ] && cat .rows >>"$file"; } || die "cannot save all of sacct's rows for $start to $end"
}

# export_month FILE COLUMNS [--allocations]: in one query, or in shorter ones if slurmdbd refuses.
# A job is in every period between its Eligible and its End, and is taken from the first.
export_month() {
    file=$1 columns=$2 minute=0 length=$(minutes_in "$month") month_end=$(time_at $((month + 1)) 0)
    shift 2
    echo "$columns" | sed 's/,/|/g' >"$file"
    done_until=''
    while [ $minute -lt "$length" ]; do
        start=$(time_at "$month" $minute) end=$(time_at "$month" $((minute + query_minutes)))
        if ! query "$done_until" "${end#"$month_end"}" '' "$@"; then
            query_minutes=$((query_minutes / 2))
            continue
        fi
        # One that was cancelled before its --begin is in none, and is found by its End.
        if [ "$end" != "$month_end" ] && [ $# != 0 ]; then
            query "$end" "$month_end" "$end" "$@" --state=BF,CA,CD,DL,F,NF,OOM,PR,RQ,RS,RV,TO ||
                die "sacct failed for $start to $end: $(cat .errors)"
        fi
        done_until=$end minute=$((minute + query_minutes))
        # What lies in the future has not ended, so the month's last period has it all.
        if [ $minute -lt $((length - query_minutes)) ] && is_future "$end"; then
            minute=$((length - query_minutes))
        fi
    done
}

# fetch_scripts NUMBER:ID...: halves the list until no script's text can be taken for a heading.
fetch_scripts() {
    status=0
    noting_failure sacct --allusers --local --allocations --batch-script \
        --jobs="$(echo "$*" | sed -e 's/[0-9]*://g' -e 's/ /,/g')" \
        --starttime="$(time_at "$month" 0)" --endtime="$(time_at $((month + 1)) 0)" |
        awk -v numbers="$(echo "$*" | sed -e 's/:[0-9+]*//g' -e 's/ /,/g')" \
            "$options_awk$scripts_awk" >>job-scripts.txt || status=$?
    ! failed || die "sacct failed to fetch job scripts: $(cat .errors)"
    [ $status != 0 ] || return 0
    [ $status = 3 ] || die "cannot write job-scripts.txt"
    half=''
    others=$(($# / 2))
    while [ $# -gt $others ]; do
        half="$half $1"
        shift
    done
    # shellcheck disable=SC2086 # one word a job
    fetch_scripts $half
    fetch_scripts "$@"
}

# Prints lines of NUMBER:ID, for each job, array or heterogeneous job that the month before did not
# have. The ID selects one record; an array's own number would select all of its tasks.
# Only an operator is given the scripts of others.
batches_awk='
BEGIN {
    while ((getline number <".previous-numbers") > 0)
        listed[number] = 1
}

function list(number, id) {
    listed[number] = 1
    printf "%s:%s%s", number, id, (++count % 500 ? " " : "\n")
}

NR == 1 {
    for (i = 1; i <= NF; i++)
        column[$i] = i
    next
}

operator || tolower($column["User"]) == tolower(me) {
    number = $1
    sub(/[_+].*/, "", number)
    print number >".numbers"
    if (number in listed)
        next
    if ($1 ~ /\+/)
        list(number, number "+0")
    else if ($1 ~ /_/ && $column["JobIDRaw"] == number)
        arrays[number] = 1
    else
        list(number, $column["JobIDRaw"])
}

END {
    for (number in arrays)
        if (!(number in listed))
            list(number, number)
    if (count % 500)
        print ""
}
'

collect_scripts() {
    : >.numbers
    awk -F'|' -v operator="$operator" -v me="$(id -un)" "$batches_awk" "$1" >.batches
    mv .numbers .previous-numbers
    while read -r batch; do
        # shellcheck disable=SC2086 # one word a job
        fetch_scripts $batch </dev/null
    done <.batches
}

stores_scripts() {
    setting AccountingStoreFlags | grep -q job_script
}

gathers_usage() {
    { setting JobAcctGatherType && setting AcctGatherEnergyType; } | grep -Eqv 'none|null'
}

# The site's names for its nodes, features, partitions, accounts and so on, for is_harmless().
list_vocabulary() {
    cat scontrol-show-*.txt slurm.conf associations.txt qos.txt reservations.txt cluster-events.txt \
        2>/dev/null | awk '
    function add(text,    count, words) {
        for (count = split(tolower(text), words, /[^a-z0-9]+/); count; count--) {
            sub(/[0-9]+$/, "", words[count])
            if (!seen[words[count]]++)
                print words[count]
        }
    }
    /\|/ { add($0) }
    {
        for (i = 1; i <= NF; i++)
            if (sub(/^((Node|Partition|License|Reservation)Name|(Available)?Features?|Gres)=/, "", $i))
                add($i)
    }' >.vocabulary
}

# A job that spans two months appears in both, and gresim reads it once.
collect_jobs() {
    job_columns=JobID,JobName,User,Account,Partition,QOS,Reservation,State,Submit,Eligible,Start,End
    job_columns=$job_columns,Elapsed,Timelimit,ReqNodes,ReqCPUS,ReqMem,ReqTRES,NNodes,NCPUS
    job_columns=$job_columns,AllocTRES,NodeList,JobIDRaw,$(known_columns Flags Reason Restarts \
        Suspended FailedNode QOSREQ ReqReservation ReservationId AssocID UID Group Licenses \
        Exclusive OverSubscribe SegmentSize Constraints Priority SubmitLine)
    job_columns=${job_columns%,}
    usage_columns=JobID,JobIDRaw,Start,End,NNodes,NTasks,NCPUS,TotalCPU,MaxRSS,ConsumedEnergyRaw
    usage_columns=$usage_columns,TRESUsageInAve,TRESUsageInMax,TRESUsageInTot
    delimiter=$(printf '\037%s\037' $$) # unlike "|", in no job's name or command
    query_minutes=$((32 * 1440))
    list_vocabulary
    saw_others=
    : >.users
    : >.previous-numbers
    month=$first
    while [ "$month" -le "$last" ]; do
        name=$(month_name "$month")
        echo "Jobs of $name" >&2
        export_month "jobs-$name.txt" "$job_columns" --allocations
        [ "$saw_others" ] || ! is_whole "jobs-$name.txt" || saw_others=yes
        awk -F'|' 'NR > 1 && $3 != "" && !seen[$3]++ { print $3 }' "jobs-$name.txt" >>.users
        ! stores_scripts || collect_scripts "jobs-$name.txt"
        gzip "jobs-$name.txt"
        if gathers_usage; then
            export_month "usage-$name.txt" "$usage_columns"
            gzip "usage-$name.txt"
        fi
        month=$((month + 1))
    done
    [ "$saw_others" ] || die "sacct shows $(id -un) no jobs but their own or their accounts'." \
        "PrivateData in slurmdbd.conf does that, and the export would not be the cluster's. $who_may"
    [ -s job-scripts.txt ] || rm -f job-scripts.txt
    if stores_scripts && [ -z "$operator" ]; then
        echo "Going on without other users' #SBATCH lines, which only operators may read." >&2
    fi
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
collect_cluster
collect_accounts
collect_events
collect_jobs
collect_groups

mv ./* ..
cd ..
rm -r .unfinished
trap - EXIT
echo "Done. Next: gresim inspect $1 --config $1" >&2
