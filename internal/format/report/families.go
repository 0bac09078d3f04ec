package report

// A family is a set of tools that write alike.
type family struct {
	name string
	// The lines that it is offered: by their first or last byte, spaces aside,
	// and those whose first word may be a path.
	first, last string
	path        bool
	parser      func() parser
}

const digits = "0123456789"

// families are asked in this order, after the ones that took the lines above.
var families = []family{
	{name: "go test", first: "=-oFP?{", parser: fresh[goTest]},
	{name: "pytest", first: "=_FEP[.!c" + digits, last: "]", path: true, parser: fresh[pytest]},
	{name: "python", first: "TF+", parser: fresh[python]},
	{name: "go", first: "pfgWS", parser: fresh[goCrash]},
}

func fresh[T any, P interface {
	*T
	parser
}]() parser {
	return P(new(T))
}
