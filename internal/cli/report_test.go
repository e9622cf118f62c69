package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"tracekit/internal/testkit/testenv"
)

// succeed runs a command line, and returns its standard output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	var out, notices bytes.Buffer
	if Run(t.Context(), args, nil, &out, &notices) != done {
		t.Fatalf("%q: %s", args, &notices)
	}
	return out.String()
}

func parsePage(t *testing.T, text string) *html.Node {
	t.Helper()
	page, err := html.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func elements(root *html.Node, tag string) (list []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag {
			list = append(list, n)
		}
	}
	return list
}

func textOf(root *html.Node) string {
	var b strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			b.WriteString(n.Data)
		}
	}
	return b.String()
}

// markup is text that a page, a figure or a shell would act on if it were not escaped.
const markup = `</td></svg><script>alert('$HOME')</script>&amp;<img src=x>`

// writeMarkupLog writes a log of 20 days, with one flurry, that has markup in its header,
// in the name of the flurry's user, and in its own name.
func writeMarkupLog(t *testing.T) (path, user string) {
	path = "-<b>it's $a  log.swf"
	user = strings.NewReplacer(" ", "/", ";", "").Replace(markup)
	text := fmt.Sprintf(
		"; Computer: %s\n; MaxProcs: 16\n; UnixStartTime: 1709510400\n; TimeZoneString: Europe/Paris\n",
		markup,
	)
	for i, at := 0, 0; i < 900; i++ {
		who, gap := fmt.Sprint(i%3), i*i%97*50
		if i >= 400 && i < 550 {
			who, gap = user, i%3
		}
		at += gap
		text += fmt.Sprintf(
			"%d %d %d %d %d -1 -1 -1 9000 -1 1 %s 1 -1 1 -1 -1 -1\n",
			i+1,
			at,
			i%7*100,
			100+i*37%5000,
			1+i%12,
			who,
		)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path, user
}

// shellWords has a real shell split a command of a report.
func shellWords(t *testing.T, command string) []string {
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-c", `printf '%s\0' `+command).Output()
	words := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	if err != nil || words[0] != "tracekit" {
		t.Fatalf("%s gives %q, %v", command, words, err)
	}
	return words[1:]
}

func TestEachCommandOfAReportRedoesItsPart(t *testing.T) {
	t.Chdir(t.TempDir())
	log, user := writeMarkupLog(t)
	for _, flags := range [][]string{
		{},
		{"--user", "0," + user, "--user", "1", "--from", "2024-03-05 09:00", "--timezone", "Asia/Tokyo",
			"--seed", "7", "--procs", "12", "--repeats", "3"},
		{"--no-flurries", "--policy", "easy,fairshare", "--half-life", "1d", "--load", "0.7", "--warmup", "5%"},
		{"--site", "auto", "--baseline-procs", "16"},
		{"--stream", "procs<=4:jd", "--preempt", "--max-wait", "5h", "--repeats", "2"},
	} {
		text := succeed(t, append([]string{"report", "./" + log, "-o", "-"}, flags...)...)
		page := parsePage(t, text)
		figures := elements(page, "figure")
		if len(figures) < 16 { // a site has no other arrivals
			t.Errorf("%q: %d figures", flags, len(figures))
		}
		for _, figure := range figures {
			args := shellWords(t, textOf(elements(figure, "code")[0]))
			args[len(args)-1] = "redrawn.svg"
			succeed(t, args...)
			if svg, _ := os.ReadFile("redrawn.svg"); len(svg) == 0 || !strings.Contains(text, string(svg)) {
				t.Errorf("%q draws another figure", args)
			}
		}
		for _, section := range elements(page, "section") {
			checkTables(t, section)
		}
		succeed(t, shellWords(t, textOf(elements(elements(page, "footer")[0], "code")[0]))...)
		if again, _ := os.ReadFile("report.html"); string(again) != text {
			t.Errorf("%q: the footer's command makes another report", flags)
		}
	}
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// checkTables holds each row of a section against what its commands print.
func checkTables(t *testing.T, section *html.Node) {
	t.Helper()
	var printed string
	for _, pre := range elements(section, "pre") {
		if pre.Parent == section {
			printed += succeed(t, shellWords(t, textOf(pre))...)
		}
	}
	printed = strings.Join(strings.Fields(strings.ReplaceAll(printed, " (s)", "")), " ")

	for _, row := range elements(section, "tr") {
		var cells []string
		for cell := range row.ChildNodes() {
			cells = append(cells, cmp.Or(strings.TrimSuffix(attribute(cell, "title"), " s"), textOf(cell)))
		}
		if attribute(section, "id") == "what-ifs" { // its table takes the mean wait and its change from each command
			if row.Parent.Data == "thead" {
				continue
			}
			cells = cells[1:3]
		}
		if len(cells[0]) > 50 { // a terminal wraps so long a name
			cells = cells[1:]
		}
		if text := strings.Join(strings.Fields(strings.Join(cells, " ")), " "); !strings.Contains(printed, text) {
			t.Errorf("no command prints %q:\n%s", text, printed)
		}
	}
}

// browse returns a local page as Chromium has it after loading.
func browse(t *testing.T, file string) *html.Node {
	path, err := filepath.Abs(file)
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-sync",
		"--allow-file-access-from-files",
		"--user-data-dir=" + t.TempDir(),
		"--dump-dom",
	}
	if os.Geteuid() == 0 { // it does not start otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(
		ctx,
		testenv.Program(t, "chromium"),
		append(args, "file://"+filepath.ToSlash(path))...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(t, string(out))
}

// viewer shows a report at a phone's width and, in the dark, at a monitor's, and writes down what is seen.
// At last it applies the rules for print, with columns that break as pages do.
const viewer = `<!DOCTYPE html><meta charset="utf-8">
<iframe src="report.html" width="360" height="800"></iframe>
<iframe src="report.html" width="1280" height="800" style="color-scheme: dark"></iframe>
<script>onload = () => { for (const frame of document.querySelectorAll("iframe")) {
	const page = frame.contentDocument, root = page.documentElement, all = query => [...page.querySelectorAll(query)];
	const boxes = all("svg").map(svg => svg.getBoundingClientRect());
	const isDark = color => color.match(/\d+/)[0] < 128, style = frame.contentWindow.getComputedStyle(page.body);
	all(".table").forEach(table => table.scrollLeft = 9999);
	const seen = [
		"overflow " + (root.scrollWidth - root.clientWidth),
		"legible figures " + boxes.filter(box => box.width >= 300 && box.height >= 200).length,
		"columns " + new Set(boxes.map(box => box.left)).size,
		"active elements " + all("script, img, b, link, iframe, object, [src], [href]:not([href^='#'])").length,
		"broken links " + all("a").filter(a => !page.querySelector(a.hash)).length,
		"scrolled " + all(".table").some(table => table.scrollLeft > 0),
		"hidden labels " + all("td:first-child").filter(cell => cell.getBoundingClientRect().left < 0).length,
		"dark paper " + isDark(style.backgroundColor) + ", dark ink " + isDark(style.color)];
	const text = page.body.innerText;

	for (const rule of page.styleSheets[0].cssRules) if (rule.conditionText == "print") rule.media.mediaText = "all";
	page.body.style = "max-width: none; width: 700px; height: 700px; columns: 700px; column-fill: auto";
	seen.push("split tables " + all("table").filter(table => table.getClientRects().length > 1).length, text);
	document.body.appendChild(document.createElement("pre")).textContent = seen.join("\n");
}}</script>`

func TestAReportInABrowser(t *testing.T) {
	testenv.Program(t, "chromium")
	t.Chdir(t.TempDir())
	log, user := writeMarkupLog(t)
	succeed(t, "report", "./"+log, "-o", "report.html")
	if err := os.WriteFile("viewer.html", []byte(viewer), 0o666); err != nil {
		t.Fatal(err)
	}
	views := elements(browse(t, "viewer.html"), "pre")
	if len(views) != 2 {
		t.Fatalf("%d views", len(views))
	}
	for i, view := range views {
		rest := textOf(view)
		for _, want := range []string{
			fmt.Sprintf("overflow 0\nlegible figures 17\ncolumns %d\nactive elements 0\nbroken links 0\n", i+1),
			fmt.Sprintf("scrolled %t\nhidden labels 0\n", i == 0),
			fmt.Sprintf("dark paper %t, dark ink %t\nsplit tables 0\n", i == 1, i == 0),
			"Job log report: -<b>it's $a log", "Findings", "a utilization of", "Jobs waited", "The causes of that",
			"changes", "Agreement of", "900 jobs of 4 users", "no clear winner",
			"Arrivals are bursty",
			"1 flurry", "from user " + user + ": 150 jobs", "Of 3 policies", "with Poisson arrivals",
			"The log", markup, "Data problems", "Gaps between submits", "stretched exponential", "Burstiness", user,
			"Policies", "easy-sjbf", "What bursts cost", "Made by tracekit",
		} {
			var found bool
			_, rest, found = strings.Cut(rest, want)
			if !found {
				t.Fatalf("view %d lacks %q, or has it out of order:\n%s", i, want, textOf(view))
			}
		}
	}
}

func TestTextFromALogStaysText(t *testing.T) {
	t.Chdir(t.TempDir())
	log, _ := writeMarkupLog(t)
	page := parsePage(t, succeed(t, "report", "./"+log, "--title", markup, "-o", "-"))
	for _, tag := range []string{"script", "img", "b"} {
		if len(elements(page, tag)) > 0 {
			t.Errorf("the page has a %s element", tag)
		}
	}
	for tag, want := range map[string]string{"title": markup, "h1": markup, "td": markup, "text": "-<b>it's $a log"} {
		if !slices.ContainsFunc(elements(page, tag), func(n *html.Node) bool { return textOf(n) == want }) {
			t.Errorf("no %s element holds %q", tag, want)
		}
	}
}

func TestAReportOnARealLog(t *testing.T) {
	page := parsePage(t, succeed(t, "report", testenv.LogPath(t, "KTH-SP2"), "--repeats", "2", "-o", "-"))
	text := textOf(page)
	// A row's cells run together.
	for _, want := range []string{"28,489 jobs", "easy114 min", "recorded4.27 h", "(Europe/Stockholm)"} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if fault := regexp.MustCompile(`NaN|Inf\b|%!|left out:`).FindString(
		text,
	); fault != "" ||
		len(elements(page, "svg")) != 17 {
		t.Errorf("the report has %d figures, and the text %q", len(elements(page, "svg")), fault)
	}
}

func TestAReportAdvisesOnlyItsOwnFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	log := "submit,wait,run,procs\n" // in batches, and with no machine size
	for i := range 300 {
		batch := i / 3
		log += fmt.Sprintf("%d,%d,%d,4\n", batch*batch*60, i%3*100, 100)
	}
	if err := os.WriteFile("batches.csv", []byte(log), 0o666); err != nil {
		t.Fatal(err)
	}

	help := succeed(t, "report", "--help")
	for _, flags := range [][]string{{}, {"--site", "auto"}} {
		var out, notices bytes.Buffer
		args := append([]string{"report", "batches.csv", "-o", "-"}, flags...)
		if Run(t.Context(), args, nil, &out, &notices) != done || !strings.Contains(notices.String(), "are 0") {
			t.Fatalf("%q: %s", args, &notices)
		}
		advice := notices.String()
		for _, tag := range []string{"li", "p"} {
			for _, n := range elements(parsePage(t, out.String()), tag) {
				advice += " " + textOf(n)
			}
		}
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(advice, -1) {
			if !strings.Contains(help, flag+" ") {
				t.Errorf("%q advises %s", args, flag)
			}
		}
	}
}
