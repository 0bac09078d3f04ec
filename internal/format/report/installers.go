package report

// The routine lines of tools that fetch, install and start other tools.
var (
	goPhrases = phrases{Download: {"go: downloading ", "go: finding ", "go: extracting "}}

	npmPhrases = phrases{
		Banner: {"> ~@#.#", "yarn run v#", "yarn install v#", "bun install v#", "# package~ looking for funding$", "run `npm fund` for details$", "npm notice$", "npm notice New ",
			"npm notice Changelog: ", "npm notice To update run: ", "Scope: ~ workspace projects$", "Lockfile is up to date, "},
		Download: {"npm http fetch ", "npm http cache ", "Progress: resolved #, ", "Packages: +#", "?++++++++++", "[#/#] ~Resolving packages", "[#/#] ~Fetching packages",
			"[#/#] ~Linking dependencies", "[#/#] ~Building fresh packages", "➤ YN0000: ┌ ", "➤ YN0000: └ Completed", "➤ YN0013: ", "➤ YN0007: ", "Resolved, downloaded and extracted ["},
		LibraryWarnings: {"npm warn deprecated ", "npm WARN deprecated ", "WARN deprecated "},
		Advice: {"npm error A complete log of this run", "npm ERR! A complete log of this run", "npm ERR! This is probably not a problem with npm",
			"info Visit https://yarnpkg.com/", "(Use `node --trace-"},
	}

	turboPhrases = phrases{
		Banner:   {"• turbo #", "• Packages in scope: ", "• Running ~ in # packages", "• Remote caching ", "turbo #.#"},
		Progress: {"cache hit, replaying logs ", "cache hit, suppressing logs ", "cache miss, executing ", "cache bypass, force executing ", "> nx run *"},
	}

	pipPhrases = phrases{
		Download: {"Requirement already satisfied: ", "?Collecting *$", "Collecting ~==#", "Collecting ~>=#", "Collecting ~<=#", "Collecting ~!=#", `Collecting ~\~=#`, "Collecting * (from ", "Downloading ~.whl", "Downloading ~.tar.gz (", "Using cached ~.whl", "Using cached ~.tar.gz",
			"━━━━━━━━~B", "Installing collected packages: ", "Obtaining file://", "Attempting uninstall: ", "Found existing installation: ", "Uninstalling ~-#~:$",
			"Successfully uninstalled ", "Looking in indexes: "},
		Progress: {"Installing build dependencies~done", "Installing build dependencies: started", "Getting requirements to build ~done", "Getting requirements to build ~started$",
			"Preparing metadata (~done", "Preparing metadata (~started$", "Preparing editable metadata (~done", "Checking if build backend supports ~done", "Building wheels for collected packages: ",
			"Building wheel for ~done", "Building wheel for ~started$", "Building editable for ~done", "Created wheel for ", "Stored in directory: "},
		Advice: {"WARNING: Running pip as the 'root' user"},
	}

	aptPhrases = phrases{
		Download: {"Get:# ", "Hit:# ", "Ign:# ", "Fetched # ~B in ", "Selecting previously unselected package ", "Preparing to unpack ", "Unpacking * (#~) ...$", "Setting up * (#~) ...$",
			"Processing triggers for ", "(Reading database ...", "Reading package lists...", "Building dependency tree", "Reading state information...", "update-alternatives: using ",
			"(#/#) Installing * ("},
	}

	dockerPhrases = phrases{
		Progress: {`\## DONE #s$`, `\## CACHED$`, `\## [internal] `, `\## transferring `, `\## exporting `, `\## writing image `, `\## naming to `, `\## building with `, `\## ...$`,
			"---> Running in ", "---> Using cache$", "---> Removed intermediate container ", "Removing intermediate container ", "Sending build context to Docker daemon"},
		Download: {`\## sha256:`, `\## extracting sha256:`, `\## resolve *`, "Digest: sha256:", "Status: Downloaded newer image for ", "Status: Image is up to date for "},
	}

	gitPhrases = phrases{
		Progress: {"Auto-merging *", "Updating files: #%", "Checking out files: #%"},
		Download: {"remote: Enumerating objects: ", "remote: Counting objects: ", "remote: Compressing objects: ", "remote: Total # (delta ", "Receiving objects: #%", "Resolving deltas: #%",
			"Unpacking objects: #%", "Enumerating objects: #", "Counting objects: #", "Compressing objects: #%", "Writing objects: #%", "Delta compression using up to ", "remote: Resolving deltas: "},
	}

	makePhrases = phrases{
		Progress: {"make[#]: Entering directory ", "make[#]: Leaving directory ", "make: Entering directory ", "make: Leaving directory ", "make[#]: Nothing to be done for ",
			"gmake[#]: Entering directory ", "gmake[#]: Leaving directory ", "ninja: Entering directory ", "[#/#] Building * object ", "[#/#] Linking ", "[#/#] Compiling * object ",
			"[~%] Building * object ", "[~%] Linking ", "[~%] Built target ", "Scanning dependencies of target ", "Consolidate compiler generated dependencies ",
			"cc ~-c ", "gcc ~-c ", "g++ ~-c ", "c++ ~-c ", "clang ~-c ", "clang++ ~-c ", "libtool: compile: ", "libtool: link: ", "CC ~.o$", "CXX ~.o$", "CC ~.lo$", "CCLD *$",
			"checking for ~... ", "checking whether ~... ", "config.status: creating ",
			"-- Detecting ", "-- Check for working ", "-- Looking for ", "-- Performing Test ", "-- The * compiler identification is ", "-- Configuring done", "-- Generating done",
			"-- Installing: ", "-- Up-to-date: "},
	}
)

// layer reads what docker says of each layer that it pulls or pushes.
type layer struct{}

func (layer) read(s *stream, l *line) bool {
	const id = len("0123456789ab")
	if len(l.word) != id+1 || l.word[id] != ':' || !only(l.word[:id], digits+"abcdef") ||
		!starts(l.rest(), "Pull", "Waiting", "Download", "Verifying Checksum", "Extracting", "Already exists", "Preparing", "Push", "Layer already exists") {
		return false
	}
	s.recognise()
	return s.routine(l, Download)
}

// script reads the command of a task, which its package manager echoes.
type script struct{}

func (script) read(s *stream, l *line) bool {
	return s != s.plain && l.word == "$" && l.indent == 0 && (s.above.number == 0 || starts(s.above.text, "cache ")) && s.routine(l, Banner)
}
