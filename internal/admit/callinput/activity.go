package callinput

import (
	"path"
	"slices"
	"strings"
)

// Activity is what a call was for, which says how its output is to be read. The zero value is any other call.
type Activity struct {
	// ShowsFiles is set if it only printed, searched or listed files that are no logs. What they say of errors and tests
	// is then their text, and nothing that happened.
	ShowsFiles bool
	// ShowsCode is set if all that it plainly printed is source code, and ShowsProse if it is documents.
	ShowsCode, ShowsProse bool
	// ShowsSecrets is set if it named a file that usually holds them, or printed the environment.
	ShowsSecrets bool
	// RunsCommands is set for a call to a shell.
	RunsCommands bool
	// EndsWithTests is set if it ran tests last, so that their verdict is the command's own.
	EndsWithTests bool
}

var (
	searchTools = []string{"grep", "glob", "ls", "list", "grep_files", "list_dir"}
	// viewers are the programs that only show files, or tidy what another has shown.
	viewers = append(strings.Fields("grep rg ls find fd tree wc cd pwd echo printf sort uniq cut awk tr diff for done fi test [ true Get-Content"), printers...)

	logExtensions   = strings.Fields(".log .out .output .err .txt .stdout .stderr")
	proseExtensions = strings.Fields(".md .mdx .mdc .rst .adoc .txt")
	codeExtensions  = strings.Fields(".c .cc .cpp .cs .go .h .hpp .java .js .jsx .kt .lua .mjs .php .py .rb .rs .scala .swift .ts .tsx .vue")
)

// ActivityOf reads the input of a call to a tool.
func ActivityOf(tool string, input []byte) Activity {
	c := readCall(input)
	all := c.steps()
	a := Activity{RunsCommands: len(all) > 0}
	printed := printedBy(all)
	if !a.RunsCommands {
		printed = c.describe(tool).Reads
		a.ShowsFiles = isReadTool(tool) || ChangesFiles(tool, input) && c.file() != "" || slices.Contains(searchTools, strings.ToLower(tool))
		a.ShowsFiles = a.ShowsFiles && !isLog(c.file())
	} else {
		a.ShowsFiles = !slices.ContainsFunc(all, func(s step) bool { return !s.onlyShowsFiles() })
		a.EndsWithTests = len(c.commands) == 1 && all[len(all)-1].runsTests()
	}
	a.ShowsSecrets = holdsSecrets(c.file()) || slices.ContainsFunc(all, step.showsSecrets)
	a.ShowsCode = a.ShowsFiles && !a.ShowsSecrets && allEndIn(printed, codeExtensions)
	a.ShowsProse = allEndIn(printed[:min(len(printed), 1)], proseExtensions)
	return a
}

func allEndIn(files, extensions []string) bool {
	isOther := func(file string) bool { return !slices.Contains(extensions, strings.ToLower(path.Ext(file))) }
	return len(files) > 0 && !slices.ContainsFunc(files, isOther)
}

var secretFiles = strings.Fields(".env .envrc .netrc _netrc .pgpass .npmrc .pypirc .htpasswd .git-credentials credentials .my.cnf")

func holdsSecrets(name string) bool {
	base := path.Base(name)
	return slices.Contains(secretFiles, base) || strings.HasPrefix(base, ".env.") || slices.Contains([]string{".env", ".pem", ".key"}, path.Ext(base))
}

func (s step) showsSecrets() bool {
	return s.is("printenv") || slices.ContainsFunc(s.words[1:], holdsSecrets)
}

func isLog(name string) bool {
	extension := path.Ext(name)
	inLogFolder := strings.Contains(name, "/log/") || strings.Contains(name, "logs/") || strings.HasPrefix(name, "/tmp/") && extension == ""
	return slices.Contains(logExtensions, extension) || inLogFolder && !slices.Contains(codeExtensions, extension)
}

func (s step) onlyShowsFiles() bool {
	if s.is("git") {
		return s.has("diff", "show", "log", "blame", "grep", "status", "ls-files")
	}
	return s.is(viewers...) && !slices.ContainsFunc(s.words[1:], isLog)
}

var (
	testRunners = strings.Fields("pytest py.test jest vitest mocha rspec phpunit ctest gotestsum tox nose2")
	// launchers run the task or the program that comes after them, and after any of the fillers.
	launchers = strings.Fields(`go cargo npm npx pnpm yarn bun deno make just mise task mvn gradle gradlew dotnet swift mix
		bundle rake uv poetry python python3 node playwright`)
	fillers = strings.Fields("run exec x -m -q --")
	// withoutRunning are the flags with which a runner runs no test.
	withoutRunning = strings.Fields("--version --help --collect-only --co --list -list -c --no-run")
)

func (s step) runsTests() bool {
	if s.inBackground || s.has(withoutRunning...) {
		return false
	}
	for n, word := range s.words {
		task, _, _ := strings.Cut(word, ":")
		if slices.Contains(testRunners, word) || n > 0 && slices.Contains([]string{"test", "tests", "unittest", "nextest", "--test"}, task) {
			return true
		}
		if !slices.Contains(launchers, word) && !slices.Contains(fillers, word) {
			break
		}
	}
	return false
}
