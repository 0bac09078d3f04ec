package report

// A family is a set of tools that write alike.
type family struct {
	name string
	// The lines that it is offered: by their first or last byte, spaces aside,
	// those whose first word may be a path, and those that are indented.
	first, last    string
	path, indented bool
	parser         func() parser
	phrases        phrases
}

const (
	digits = "0123456789"
	symbol = "\xe2" // starts the ticks, crosses and arrows
)

// families are asked in this order, after the ones that took the lines above.
var families = []family{
	{name: "go test", first: "=-oFP?{", parser: fresh[goTest]},
	{name: "pytest", first: "=_FEPI[n" + digits, last: "]", path: true, parser: fresh[pytest]},
	{name: "unittest", first: "FEUR.tC", last: "k", parser: fresh[unittest], phrases: djangoPhrases},
	{name: "sympy", first: "=_ts", parser: fresh[sympy]},
	{name: "vitest", first: "RDFT" + symbol, parser: fresh[vitest]},
	{name: "jest", first: "PFTRS" + symbol, parser: fresh[jest], phrases: jestPhrases},
	{name: "playwright", first: "R[" + symbol + digits, parser: fresh[playwright]},
	{name: "node --test", first: symbol + "﹣"[:1], parser: fresh[nodeTest]},
	{name: "bun test", first: "b(#" + digits, last: ":", parser: fresh[bun]},
	{name: "TAP", first: "Ton#1", parser: fresh[tap]},
	{name: "cargo", first: "RDrt-Fe", parser: fresh[cargo], phrases: cargoPhrases},
	{name: "nextest", first: "SNPF", parser: fresh[nextest]},
	{name: "googletest", first: "[", parser: fresh[gtest], phrases: gtestPhrases},
	{name: "ctest", first: "T" + digits, parser: fresh[ctest]},
	{name: "maven", first: "[T", last: "!", parser: fresh[maven], phrases: mavenPhrases},
	{name: "gradle", first: ">B" + digits, last: "D", parser: fresh[gradle], phrases: gradlePhrases},
	{name: "minitest", first: "R" + digits, last: ":", parser: fresh[minitest]},
	{name: "phpunit", first: "POT" + digits, parser: fresh[phpunit]},
	{name: "dotnet", first: "PF", parser: fresh[dotnet], phrases: dotnetPhrases},
	{name: "rustc", first: "-", parser: fresh[arrow]},
	{name: "eslint", first: digits + symbol, parser: fresh[eslint]},
	{name: "biome", first: "C", last: "━"[2:], parser: fresh[biome]},
	{name: "compiler", first: "FSACe^~" + digits, path: true, parser: fresh[compiler]},
	{name: "python", first: "TF+.", path: true, parser: fresh[python]},
	{name: "go", first: "pfgWS", parser: fresh[goCrash], phrases: goPhrases},
	{name: "stack", first: "atEU=", last: "]", path: true, parser: fresh[stack]},
	{name: "mocha", indented: true, parser: fresh[mocha]},
	{name: "rspec", first: ".FP" + digits, indented: true, parser: fresh[rspec]},
	{name: "docker", path: true, parser: fresh[layer], phrases: dockerPhrases},
	{name: "npm", phrases: npmPhrases},
	{name: "turbo", first: "$", parser: fresh[script], phrases: turboPhrases},
	{name: "astro", phrases: phrases{Progress: {"#:#:# ├─ /~ (+#", "#:#:# └─ /~ (+#"}}},
	{name: "pip", phrases: pipPhrases},
	{name: "apt", phrases: aptPhrases},
	{name: "git", phrases: gitPhrases},
	{name: "make", phrases: makePhrases},
}

func fresh[T any, P interface {
	*T
	parser
}]() parser {
	return P(new(T))
}
