package directory

import (
	"slices"
	"strings"
)

// colos gives the airport codes that Cloudflare's sites in each country go by. A site that is missing here
// costs only a question to the second service.
var colos = map[string]string{
	// Europe
	"DE": "FRA BER TXL HAM DUS MUC STR", "FR": "CDG MRS LYS BOD", "GB": "LHR MAN EDI", "IE": "DUB ORK",
	"NL": "AMS", "BE": "BRU", "LU": "LUX", "CH": "ZRH GVA", "AT": "VIE", "ES": "MAD BCN", "PT": "LIS",
	"IT": "MXP FCO PMO", "MT": "MLA", "GR": "ATH SKG", "SE": "ARN GOT", "NO": "OSL", "DK": "CPH", "FI": "HEL",
	"IS": "KEF", "EE": "TLL", "LV": "RIX", "LT": "VNO", "PL": "WAW WRO", "CZ": "PRG", "SK": "BTS", "HU": "BUD",
	"SI": "LJU", "HR": "ZAG", "RS": "BEG", "AL": "TIA", "MK": "SKP", "BG": "SOF", "RO": "OTP", "MD": "KIV",
	"UA": "KBP", "BY": "MSQ", "RU": "DME LED SVX KJA KHV",

	// North America
	"US": "IAD EWR BOS PHL PIT BUF BGR RIC ORF RDU CLT ATL JAX TLH TPA MIA BNA MEM ORD DTW CLE CMH CVG IND MSP STL " +
		"MCI OMA FSD OKC DFW IAH AUS SAT MFE DEN SLC ABQ PHX LAS SEA PDX SMF SFO SJC LAX SAN ANC HNL",
	"CA": "YYZ YUL YOW YHZ YWG YXE YYC YVR", "MX": "MEX QRO GDL", "GT": "GUA", "HN": "TGU SAP", "CR": "SJO",
	"PA": "PTY", "JM": "KIN", "DO": "SDQ STI", "PR": "SJU", "BB": "BGI", "TT": "POS",

	// South America
	"BR": "GRU VCP GIG CNF VIX CWB FLN POA BSB GYN CGB SSA REC FOR BEL MAO",
	"AR": "EZE COR NQN", "CL": "SCL ARI", "PY": "ASU", "BO": "LPB", "PE": "LIM", "EC": "UIO GYE",
	"CO": "BOG MDE CLO BAQ", "GY": "GEO", "SR": "PBM",

	// Asia
	"JP": "NRT KIX FUK OKA", "KR": "ICN", "TW": "TPE KHH", "HK": "HKG", "MO": "MFM", "MN": "ULN",
	"SG": "SIN", "MY": "KUL JHB KCH", "ID": "CGK JOG DPS", "PH": "MNL CRK CEB CGY", "TH": "BKK CNX URT",
	"VN": "HAN DAD SGN", "KH": "PNH", "LA": "VTE", "BN": "BWN",
	"IN": "BOM DEL MAA BLR HYD CCU AMD PNQ NAG COK IXC PAT KNU BBI", "PK": "KHI LHE ISB", "BD": "DAC CGP",
	"NP": "KTM", "LK": "CMB", "MV": "MLE", "KZ": "ALA NQZ", "UZ": "TAS", "GE": "TBS", "AM": "EVN", "AZ": "GYD",
	"TR": "IST ADB", "CY": "LCA", "IL": "TLV HFA", "LB": "BEY", "JO": "AMM", "IQ": "BGW BSR EBL",
	"SA": "RUH JED DMM", "AE": "DXB", "QA": "DOH", "BH": "BAH", "KW": "KWI", "OM": "MCT",

	// Africa
	"ZA": "JNB CPT DUR", "KE": "NBO MBA", "NG": "LOS", "GH": "ACC", "CI": "ABJ", "SN": "DKR", "EG": "CAI",
	"TN": "TUN", "DZ": "ALG ORN", "DJ": "JIB", "ET": "ADD", "UG": "EBB", "RW": "KGL", "TZ": "DAR", "CD": "FIH",
	"AO": "LAD", "ZM": "LUN", "ZW": "HRE", "MZ": "MPM", "BW": "GBE", "NA": "WDH", "MG": "TNR", "MU": "MRU", "RE": "RUN",

	// Oceania
	"AU": "SYD MEL BNE PER ADL CBR HBA", "NZ": "AKL WLG CHC", "NC": "NOU", "FJ": "SUV", "PF": "PPT", "GU": "GUM",
}

func countryOfColo(colo string) string {
	for country, codes := range colos {
		if slices.Contains(strings.Fields(codes), colo) {
			return country
		}
	}
	return ""
}
