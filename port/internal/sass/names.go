package sass

import "strings"

// Names are a field's values in each dialect. An empty name is not a value.
type Names struct{ Hardware, Source []string }

func list(prefix, names string) []string {
	values := strings.Fields(names)
	for i, name := range values {
		values[i] = prefix + name
		if name == "?" {
			values[i] = ""
		}
	}
	return values
}

const conditionList = "F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T " +
	"OFF LO SFF LS HI SFT HS OFT CSM_TA CSM_TR CSM_MX FCSM_TA FCSM_TR FCSM_MX RLE RGT"

var conditions = &Names{list("CC.", conditionList), list("CC.", conditionList)}

var geometries = &Names{
	list("", "1D ARRAY_1D 2D ARRAY_2D 3D ? CUBE ARRAY_CUBE"),
	list("", "1D ARRAY_1D RECT ARRAY_2D 3D ? CUBE ARRAY_CUBE"),
}

// Parts names the values of a field's Part.
var Parts = [...]string{1: ".B1", 2: ".B2", 3: ".B3", 5: ".H1", 7: ""}

// Numbers of the special registers. Y and Z follow each X.
const (
	SRLaneID       = 0
	SRVirtualID    = 3
	SRThread       = 32 // the three coordinates in one word
	SRThreadX      = 33
	SRBlockX       = 37
	SRBlockSizeX   = 41
	SRGridSizeX    = 45
	SRSharedWindow = 48
	SRSharedSize   = 50
	SRLocalWindow  = 52
	SREqualMask    = 56 // then less, less or equal, greater, greater or equal
	SRClockLow     = 80
	SRClockHigh    = 81
)

var specialRegisters = withNVIDIASpelling(list("SR_", `
		LaneId ? VirtCfg VirtId PM0 PM1 PM2 PM3 PM4 PM5 PM6 PM7 ? ? ? ?
		PRIM_TYPE INVOCATION_ID Y_DIRECTION ? ? ? ? ? MACHINE_ID_0 MACHINE_ID_1 MACHINE_ID_2 MACHINE_ID_3 AFFINITY ? ? ?
		Tid Tid_X Tid_Y Tid_Z CTAParam CTAid_X CTAid_Y CTAid_Z NTid NTid_X NTid_Y NTid_Z GridParam NCTAid_X NCTAid_Y NCTAid_Z
		SWinLo SWINSZ SMemSz SMemBanks LWinLo LWINSZ LMemLoSz LMemHiOff EqMask LtMask LeMask GtMask GeMask ? ? ?
		? ? ? ? ? ? ? ? ? ? ? ? ? ? ? ?
		ClockLo ClockHi`))
