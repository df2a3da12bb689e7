# Draws one chart. chart.c defines what comes before this script:
#   kind        the chart's kind, in lower case
#   $data       its rows; a label is given as its index in `labels`
#   names[i]    the heading of column i, and units[i] its unit ("%", "h", "date" or "")
#   labels[i]   the distinct labels
set encoding utf8
array colours[8] = [0x2b6cb0, 0xe08a3c, 0x2f9e6e, 0xc9484d, 0x8b6bb8, 0x3fb0c4, 0xc7ab32, 0xb8c2cd]
colour(i) = colours[(int(i) - 1) % 8 + 1]
grey = 0x8795a5
tic_format(i) = units[i] eq "%" ? "%g%%" : units[i] eq "date" ? "%g" : "%.10g ".units[i]
last = |names|
rows = |labels|

height = last > 4 ? 350 : 300
if (kind eq "bars") { height = 70 + rows * (10 + 13 * (last - 1)) }
if (kind eq "intervals") { height = 85 + rows * 24 }
if (kind eq "scatter") { height = 420 }
if (kind eq "map" || kind eq "lanes") { height = 80 + (rows < 16 ? 20 * rows : 320) }
set terminal svg size 960,height dynamic noenhanced font "sans-serif,13" background "white"

set border 1 linecolor rgb "#9aa7b5"
set tics nomirror out scale 0.4 textcolor rgb "#44515f"
set xlabel textcolor rgb "#44515f"
set ylabel textcolor rgb "#44515f"
set style line 100 linecolor rgb "#e3e8ee" linewidth 1
set key outside top right horizontal reverse Left samplen 1.5 width 1
set style fill solid 1 noborder
set rmargin 5

x_column = kind eq "bars" || kind eq "intervals" ? 2 : 1
set format x tic_format(x_column)
if (kind eq "lines" || kind eq "areas" || kind eq "map" || kind eq "lanes") {
    stats $data using x_column nooutput
    set autoscale xfix
    if (units[x_column] eq "date") {
        span = STATS_max - STATS_min
        set xtics time
        set format x (span > 200 * 86400 ? "%b %Y" : span > 5 * 86400 ? "%d %b" : \
                      span > 6 * 3600 ? "%d %b\n%H:%M" : span > 600 ? "%H:%M" : "%H:%M:%S") timedate
        unset mxtics
    } else {
        set xlabel "Time in the trace"
    }
}
if (kind eq "bars" || kind eq "intervals" || kind eq "map" || kind eq "lanes") {
    every = kind eq "map" || kind eq "lanes" ? (rows + 15) / 16 : 1
    set yrange [rows + 0.5:0.5]
    set ytics scale 0 ()
    do for [i = 1:rows:every] { set ytics add (labels[i] i) }
} else {
    set ytics scale 0
    set grid ytics linestyle 100
    set format y tic_format(2)
    set yrange [0:1<*]
}

if (kind eq "lines") {
    if (units[2] eq "%") { set yrange [0:100<*] }
    plot for [i = 2:last] $data using 1:i with lines linewidth 1.7 linecolor rgb colour(i - 1) \
         title names[i]
}
if (kind eq "areas") {
    plot for [i = last:2:-1] $data using 1:(sum [j = 2:i] column(j)) with filledcurves y1=0 \
         linecolor rgb colour(i - 1) title names[i]
}
if (kind eq "bars") {
    thickness = 0.76 / (last - 1)
    top(row, i) = row - 0.38 + (i - 2) * thickness
    set grid xtics linestyle 100
    set xrange [0:1<*]
    if (last == 2) { unset key; set xlabel names[2] }
    plot for [i = 2:last] $data using i:1:(0):i:(top($1, i)):(top($1, i + 1)) with boxxyerror \
         linecolor rgb colour(i - 1) title names[i]
}
if (kind eq "intervals") {
    unset key
    set grid xtics linestyle 100
    set xlabel names[2]
    set arrow from first 0, graph 0 to first 0, graph 1 nohead linecolor rgb "#44515f"
    set xrange [*<0:0.001<*]
    plot $data using 2:1:3:4 with xerrorbars pointsize 0 linewidth 2 linecolor rgb colour(1), \
         $data using 2:1 with points pointtype 7 pointsize 0.8 linecolor rgb colour(1)
}
if (kind eq "curve" || kind eq "scatter") {
    unset key
    set grid xtics linestyle 100
    set xlabel names[1]
    set ylabel names[2]
}
if (kind eq "curve") {
    set autoscale xfix
    set offsets graph 0.03, graph 0.03, 0, 0
    plot $data using 1:2:(last < 4 ? $2 : $3):(last < 4 ? $2 : $4) with yerrorbars pointsize 0 \
         linecolor rgb grey, \
         $data using 1:2 with linespoints pointtype 7 pointsize 0.7 linewidth 1.7 \
         linecolor rgb colour(1)
}
if (kind eq "scatter") {
    set xrange [0:1<*]
    set samples 2
    plot x linecolor rgb grey dashtype 2, \
         $data using 1:2 with points pointtype 7 pointsize 0.45 linecolor rgb 0x902b6cb0
}
if (kind eq "map") {
    set rmargin 12
    set palette defined (0 "#f3f6f9", 0.5 "#7fb0dc", 1 "#17457a")
    set cbrange [0:100]
    set format cb "%g%%"
    set cbtics 50
    set colorbox noborder
    shade(value) = value
}
if (kind eq "lanes") {
    set rmargin 12
    unset colorbox
    set palette defined (0 "#f3f6f9", 1 "#2b6cb0", 2 "#e08a3c", 3 "#2f9e6e", 4 "#c9484d", \
                         5 "#8b6bb8", 6 "#3fb0c4", 7 "#c7ab32", 8 "#8795a5", 9 "#e596bd", \
                         10 "#93c763", 11 "#8a5a44")
    set cbrange [0:11]
    shade(value) = value == 0 ? 0 : int(value) % 11 + 1
}
if (kind eq "map" || kind eq "lanes") {
    unset key
    set lmargin 14
    # An image must have two rows.
    half = (STATS_max - STATS_min) / STATS_records / 1.9
    if (rows > 1) {
        plot $data using 1:2:(shade($3)) with image
    } else {
        plot $data using 1:2:(half):(0.5):(shade($3)) with boxxyerror linecolor palette
    }
}
