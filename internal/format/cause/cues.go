package cause

// A cueGroup is a set of phrases that say the same of a line.
//
// Phrases are separated by ¦. One matches whole words, and any letter case
// unless it holds a capital. 0 stands for a digit, ^ for the start of the
// message and $ for its end, and ~ lets the word go on.
type cueGroup struct {
	role    role
	grade   grade
	traits  traits
	phrases string
}

func cueGroups() []cueGroup {
	return []cueGroup{
		// Test runners name a test that failed.
		{roleCause, 10, fromTool | namesTest | endsTest, "^--- FAIL: ¦^[  FAILED  ] "},
		{roleCause, 10, fromTool | namesTest, "^=== FAIL¦***Failed¦***Exception¦***Timeout¦^FAIL: ¦^FAIL  ¦^FAIL\t¦^FAILED ¦^not ok ¦*** FAILED ***¦<<< FAILURE¦<<< ERROR¦^[FAIL]¦" +
			"panicked at¦^WARNING: DATA RACE¦^[-] ¦^● ¦^✗ ¦^✖ ¦^✘ ¦^✕ ¦^× ¦^❌¦^FAIL [¦^[  ERROR   ]¦^ERROR: test~¦^#   Failed test¦^(fail) "},
		{roleCause, 10, opensList | namesTest, "^Failure:¦^Error:$¦) Failure:¦) Error:¦. Failure:¦. Error:¦ Failure (¦ Error (¦ stdout ----"},
		{roleCause, 9, fromTool | opensList | opensMessage, "^npm error code ¦^npm ERR! code "},
		{roleCause, 10, opensList | opensMessage, "...Failed$¦^* What went wrong:¦^│ Error: "},
		{roleCause, 10, opensList, "^Failure/Error:¦^Error Message:¦^Difference (¦^Dockerfile:0~"},
		{roleCause, 8, opensList | opensFailures, "^Failures:$¦^Errors:$¦^Failed tests:¦^Tests in error:¦failing tests:$¦^Failed examples:¦= FAILURES =¦= ERRORS =¦⎯ Failed ¦" +
			"^There was 0 failure¦^There was 0 error¦^There were 0 failure~¦^There were 0 error~¦^There were 00 ~¦^Offenses:¦" +
			"= short test summary¦^The following tests FAILED¦^Summary of all failing tests"},
		{roleCause, 10, fromTool | marksEach, "^E   "},
		{roleCause, 9, namesTest, "^___~¦^__ ¦^_ test~¦^_ Test~¦^_ ERROR "},
		{roleDetail, 4, marked, "^>   "},
		{roleCause, 8, namesTest, " FAILED$¦ FAILED  ¦... FAIL$¦... ERROR$¦(FAILED - 0"},
		{roleCause, 8, 0, "FAILED¦FAIL¦MISMATCH¦FAILURE¦^Failed ¦^Failed:¦Failed test¦failed on line¦[Fail]¦\"Action\":\"fail\"¦0: Failure$¦file: Failure$"},
		{roleCause, 7, namesTest, "^0) ¦^00) ¦^000) "},

		// Compilers, linkers and linters.
		{roleCause, 10, fromTool, ": error:¦: fatal error¦: error ¦^error[¦ - error TS~¦0 - error:¦^e: ¦^CMake Error¦undefined reference to¦^Undefined symbols¦^ERROR in ¦^::error¦^Type error: ¦^#0 ERROR: ¦^#00 ERROR: "},
		{roleCause, 10, fromTool, gccErrors},
		{roleCause, 9, 0, "^error:¦^fatal:¦^fatal error¦^Fatal error¦Parse error¦syntax error¦0  error  ¦: error¦multiple definition of¦^ld: ¦: undefined: "},
		{roleCause, 6, opensList, "^diff --git ¦^Diff in ¦^would reformat¦^Would reformat: ¦^--- expected¦^--- Expected"},
		{roleDetail, 5, closes, "^--> ¦^╭─["},

		// Crashes and exceptions.
		{roleCause, 10, fromTool, "^Invalid read of¦^Invalid write of¦^Invalid free~¦are definitely lost in¦^Conditional jump or move"},
		{roleCause, 9, hangs, "No live threads left"},
		{roleCause, 9, fromTool | opensList | opensTraceback, "^Traceback (most recent call last)"},
		{roleCause, 9, fromTool | opensList, "^panic: ¦^[signal SIG~¦^Exception in thread¦ERROR: AddressSanitizer¦ERROR: LeakSanitizer¦runtime error:"},
		{roleCause, 9, 0, "~AssertionError¦~AssertionFailedError¦~ComparisonFailure¦assertion failed¦^** (¦Segmentation fault¦core dumped¦Caught exception¦^C++ exception¦^terminate called¦Uncaught¦Unhandled exception"},
		{roleCause, 7, 0, "~Error: ¦~Error [¦~Error while ¦~Error)¦^ERROR ¦ERROR:¦ERROR!¦^error ¦^Error ¦FATAL¦^E: ¦out of memory¦^Killed¦ Killed ¦No space left¦SIGSEGV¦SIGABRT¦SIGKILL"},
		{roleCause, 4, 0, "~Exception: ¦~Exception$¦~Error$¦^Caused by:¦error:¦ERROR"},

		// The shell, the network and package managers.
		{roleCause, 7, 0, "command not found¦: not found¦No such file or directory¦Permission denied¦No rule to make target¦cannot find¦can't find¦could not find¦" +
			"could not resolve¦unable to resolve¦unable to locate¦unable to find¦No matching¦No module named¦unresolved¦unmet dependencies¦" +
			"could not be resolved¦is not recognized as¦unbound variable¦^curl: (¦ERESOLVE¦ERR_PNPM~¦^╰─▶¦coverage threshold¦missing go.sum entry¦updates to go.mod needed¦^Code style issues"},
		{roleMention, 3, 0, "failed to¦unable to¦could not¦couldn't¦cannot¦can't¦not found¦timed out¦does not exist¦not installed¦does not match¦" +
			"mismatch¦exceeded¦exceeds¦refused¦denied¦is not defined¦not permitted¦aborted¦crashed¦out of date"},
		{roleMention, 2, countable, "failed¦failure¦failures¦failing¦error¦errors¦problem¦problems¦offenses¦violations¦issues"},
		{roleMention, 1, 0, "fail¦fails¦fatal¦invalid¦unexpected¦missing¦undefined¦unknown¦illegal¦exception¦timeout¦conflict¦broken¦incorrect¦wrong¦" +
			"unsupported¦incompatible¦must¦please¦panic¦bad¦did not¦is not"},

		{roleDetail, 4, 0, "^expected¦^actual¦^Which is:¦ !== ¦ got: ¦ expected: ¦$got->¦$expected->¦^received¦^got:¦^want:¦^left:¦^right:¦but got¦but was¦, got¦, want¦^Reason:¦^assert~¦^symbol:¦^Error Trace:¦^Difference:"},
		{roleDetail, 1, 0, "expected¦expecting¦^@@ ¦^note: ¦^= note¦^location:"},
		{roleDetail, 1, suggests, "^help: "},
		{roleDetail, 0, remarks, ": note: ¦" + gccNotes},
		{rolePlain, 0, remarks, "use -vv to show¦'-vv' to show¦Use -v to get¦ Differing items:$¦ Full diff:$¦^duration_ms: ¦^failureType: "},
		{roleFrame, 0, 0, "^at ¦^at: ¦^by 0x~¦^File \"¦^from /¦^#0 ¦^#00 ¦:in `¦:in '¦ +0x~¦^stack backtrace¦^stack traceback¦^stacktrace:¦^... 0¦^# ./¦^❯ ¦^› ¦^#   at ¦^In file included from¦ required from ¦: In instantiation of¦^created by "},
		{roleFrame, 0, 0, "^goroutine 0~¦^Thread 0x~¦^Current thread 0x~¦ daemon prio=¦0 prio=0"},
		{rolePlain, 0, hangs, "test timed out after¦all goroutines are asleep¦Timeout (0:¦+ Timeout +¦^Full thread dump¦Java-level deadlock¦^SIGQUIT: ¦has been running for over"},
		{rolePlain, 0, inLibrary, "/node_modules/¦(node_modules/¦-packages/¦/lib/python0~¦<frozen ¦/pkg/mod/¦/.cargo/registry/¦~org.springframework.~¦/gems/¦(node:¦ node:¦^node:¦(<anonymous>)¦(index 0¦(Native Method)¦at org.codehaus.plexus.~¦/lib/ruby/¦(internal/¦at java.~¦at java.base~¦at jdk.~¦at sun.~¦~org.junit.~¦org.apache.maven.~¦" +
			"~org.gradle.~¦/rustc/¦/src/runtime/¦/src/testing/¦at System.~¦at scala.~¦^testing.~¦^created by testing.~¦^testing/testing.go¦^runtime/¦: core::¦: std::¦: __rust~¦ as core::¦/usr/include/¦/usr/local/go/¦/hostedtoolcache/¦/usr/lib/¦" +
			"/libsanitizer/¦/sysdeps/¦/libc-start.c¦/vendor/¦_testmain.go¦^runtime.~¦^internal/sync.~¦^internal/poll.~¦^sync.~¦^time.~¦^net/http.~¦^syscall.~¦^panic(¦^created by ¦" +
			"~org.assertj.~¦~org.opentest0j.~¦~org.hamcrest.~¦~org.mockito.~¦at kotlin~"},
		{rolePlain, 0, opensRound, "File change detected¦^RERUN ¦^[nodemon] restarting¦^Restarting '¦^[Running '¦^[Running: ¦^Change detected¦^[watch] build started"},
		{rolePlain, 0, logged, "level=error¦level=warn~¦\"level\":¦^E0000 ¦^ERROR    ¦^DEBUG    ¦ERROR:root:¦^[WebServer]"},
		{rolePlain, 0, opensAside, "^console.log$¦^console.info$¦^console.warn$¦^console.error$¦^console.debug$"},
		{rolePlain, 0, opensAside | opensChapter, "= XFAILURES =¦= warnings summary"},
		{rolePlain, 0, opensAside | opensList, "^stdout | ¦^stderr | "},

		{roleWarning, 0, fromTool, ": warning:¦0 - warning:¦: warning ¦^npm warn¦^warning: ¦^warning[¦^w: "},
		{roleWarning, 0, fromTool, gccWarnings},
		{roleWarning, 0, 0, "^warning¦^warn¦~Warning:¦WARNING¦WARN¦0  warning  ¦deprecated¦^##[warning]¦^⚠"},

		{roleSummary, 6, blamesWarnings, "too many warnings¦warnings treated as errors¦warnings found and -Werror"},

		{roleSummary, 4, fromTool | totals, "^test result: FAILED¦^error: could not compile¦^FAILED (failures=¦^FAILED (errors=¦^Result: FAIL¦^# Looks like you failed"},
		{rolePlain, 0, totals | countsTests, "0 passed¦0 passing¦0 tests passed¦% tests passed¦^Ran 0~¦0 runs, ¦0 examples, ¦0 tests, ¦^test result: ¦^Tests run: ¦^Tests: ¦^OK (¦" +
			"^# pass 0~¦^# pass  0~¦^# tests 0~¦^ℹ pass 0~¦^ℹ tests 0~¦^[  PASSED  ]¦^Passed! ¦^Files=0~¦0 tests completed¦^Executed 0~"},
		{rolePlain, 0, totals | countable, "^# fail¦^ℹ fail"},
		{rolePlain, 0, totals, "BUILD SUCCESS~¦^Finished ¦^added 0~¦0 vulnerabilities¦^Successfully ¦^OK$¦^Result: PASS¦^Build succeeded¦ built in 0~¦^Compiled successfully¦^Done in 0~¦" +
			"^Found 0~¦0 problem~¦ newly installed, ¦^Success: ¦^All checks passed"},
		{rolePlain, 0, endsSuite, " s - in ¦ s -- in ¦0 sec$"},
		{rolePlain, 0, measures, " % Stmts ¦| line % |¦ Stmts   Miss¦^Name (time in"},
		{rolePlain, 0, measures, " ns/op¦ ns/iter¦ ops/s~¦ time:   [¦% of statements¦^TOTAL ¦^All files ¦ all files  ¦^Statements   :¦^Lines        :¦" +
			"^Time (mean¦^Range (min¦ thrpt ¦ avgt ¦^Requests/sec¦│ gzip:"},

		{roleEcho, 2, fromTool, "^make: ***¦]: ***¦^gmake: ***¦recipe for target¦^ninja: build stopped¦BUILD FAILED¦BUILD FAILURE¦^FAILURE: Build failed¦" +
			"^error: aborting due to¦^error: test failed¦^error Command failed¦ELIFECYCLE¦^collect0: ¦^FAIL$¦^rake aborted"},
		{roleEcho, 6, fromTool, "did not complete successfully¦failed to solve:"},
		{roleEcho, 2, 0, "exit status¦exit code¦exited with¦non-zero exit¦non-zero code¦returned non-zero¦error code 0"},
		{roleMention, 2, fromTool, "^npm ERR!¦^npm error"},

		{roleAdvice, 0, 0, "A complete log of this run¦/_logs/¦This is probably not a problem¦To see the full stack trace¦Re-run Maven¦^[Help 0]¦For more information about¦" +
			"After correcting the problems¦^* Try:¦Run with --~¦Get more help at¦^info Visit ¦Leaving directory¦Waiting for unfinished jobs¦^Done. Your build¦" +
			"SKIPPED$¦^npm ERR! errno¦^npm ERR! argv¦^Please refer to¦^-> [Help 0]¦run with `RUST_BACKTRACE¦Retrying¦(ignored)"},

		{roleRoutine, 0, fromTool | opensTest, "^=== RUN ¦^=== PAUSE ¦^=== CONT ¦^=== NAME ¦^[ RUN      ] "},
		{roleRoutine, 0, fromTool | endsTest, "^--- PASS: ¦^--- SKIP: ¦^[       OK ] "},
		{roleRoutine, 0, fromTool | endsStage, "^#0 DONE¦^#00 DONE"},
		{roleRoutine, 0, fromTool | totals, "^ok  "},
		{roleRoutine, 0, fromTool, "[no test files]$¦^PASS ¦... ok$¦... ignored¦ PASSED¦...Passed$¦^SKIPPED [¦ SKIPPED (¦XFAIL¦^● Console$¦" +
			"^#0 CACHED¦^#00 CACHED¦^#0 sha000:¦^#00 sha000:¦^#0 extracting¦^#00 extracting¦" +
			"^go: downloading¦^Compiling ¦^Downloaded ¦^Downloading¦^Collecting ¦^Requirement already¦^> Task :¦] Building ¦] Built target¦Entering directory¦" +
			"^CC  ¦^gcc -~¦^c++ -~¦^g++ -~¦^cc -~¦^clang -~¦BUILD SUCCESS~¦] Linking ¦ Passed   ¦^Step 0/¦^Step 00/¦^##[endgroup]"},
		{roleRoutine, 0, 0, "^ok ¦%]$¦ s = .$¦:PASS$¦^# Subtest: ¦^Start  0~¦^Start 00~¦^✓¦^✔¦^√¦^[+] ¦^PASS$¦... OK$¦ passed (¦^Passed ¦... yes$¦... no$¦^Installing ¦^Fetching ¦^Unpacking ¦^Setting up ¦^Preparing to ¦" +
			"^Selecting previously¦^Get:0¦^Hit:0¦^Ign¦^remote: Co~¦^Receiving objects¦^Resolving ¦^Using ¦^Progress ¦^-- Performing Test¦^-- Looking for¦\"Action\":\"pass\"¦\"Action\":\"run\"¦^[command]¦^##[command]¦^##[group]"},

		{roleExit, 5, fromTool, "\" exited with 0¦\" failed and exited with¦^Process completed with exit code¦^ERROR: Job failed¦marked build as failure¦^ERROR: script returned exit code¦" +
			"^No output has been received¦^The job exceeded the maximum¦^The operation was canceled¦has exceeded the maximum execution time"},
		{roleStep, 0, fromTool | namesStep, "^##[group]Run "},
		{roleStep, 0, fromTool, "^Post job cleanup¦^Cleaning up orphan processes¦^Print service container logs¦^Stop and remove container"},
	}
}

// The words for each severity in the catalogues of gcc 12, where they are not English.
const (
	gccErrors = " fejl:¦ intern oversætterfejl:¦ Fehler:¦-Fehler:¦ σφάλμα:¦ σφάλμα μεταγλωττιστή:¦: error fatal:¦: error interno¦ virhe:¦: erreur¦ greška:¦ greška kompajlera:¦" +
		"エラー:¦ fout:¦ compilerfout:¦ ошибка:¦ ошибка компилятора:¦ грешка:¦ грешка компилатора:¦ fel:¦ kompilatorfel:¦ hata:¦ iç hatası:¦ помилка:¦ помилка компілятора:¦" +
		": lỗi¦错误：¦錯誤：¦ compiler error:¦ kompiler error:"
	gccWarnings = ": advarsel:¦: Warnung:¦: προειδοποίηση:¦: aviso:¦: varoitus:¦: attention:¦: upozorenje:¦: peringatan:¦: 警告¦: let op:¦: предупреждение:¦" +
		": упозорење:¦: varning:¦: UYARI:¦: попередження:¦: cảnh báo:"
	gccNotes = ": bemærk:¦: Anmerkung:¦: σημείωση:¦: nota:¦: huom:¦: napomena:¦: catatan:¦: 備考:¦: замечание:¦: напомена:¦: anm:¦: bilgi:¦: зауваження:¦: ghi chú:¦: 附注：¦: 附註："
)
