package pyop

// OnDecimals is the context of a pure operation that makes or takes a Decimal.
const OnDecimals = "decimals"

// The operations that make a Decimal. A literal is its digits, and 10 to the power of its places.
var (
	DecimalOfInt    = Function("decimal.Decimal").Of(1)
	DecimalOfDigits = Other("decimal.Decimal(a0).scaleb(1 - len(str(a1)))")
)

// RoundingModes are those that Quantize takes.
var RoundingModes = []string{
	"ROUND_HALF_EVEN", "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_UP", "ROUND_DOWN", "ROUND_CEILING", "ROUND_FLOOR",
}

// Quantize rounds a0 to a multiple of 1 / a1, where a1 is a power of 10.
func Quantize(mode string) Op {
	return Method("quantize").Then("(decimal.Decimal(1) / a1, decimal.%s)", mode)
}
