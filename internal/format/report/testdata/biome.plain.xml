<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Biome" tests="2" skipped="0" failures="2" errors="2" time="0.064">
    <testsuite name="src/cart.js" tests="2" skipped="0" errors="0" failures="2" package="org.biome">
        <testcase name="org.biome.lint.suspicious.noDebugger" line="2" column="1">
            <failure message="This is an unexpected use of the debugger statement.">line 2, col 1, This is an unexpected use of the debugger statement.</failure>
        </testcase>
        <testcase name="org.biome.lint.suspicious.noDoubleEquals" line="3" column="9">
            <failure message="Using == may be unsafe if you are relying on type coercion.">line 3, col 9, Using == may be unsafe if you are relying on type coercion.</failure>
        </testcase>
    </testsuite>
</testsuites>

