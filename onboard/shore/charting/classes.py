"""What each S-57 object class means to a ship. A class that is not listed here is kept off."""


def _each(names: str, radius_m: float) -> dict[str, float]:
    return dict.fromkeys(names.split(), radius_m)


DEPTH_AREAS = ("DEPARE", "DRGARE")
BATHYMETRY = (*DEPTH_AREAS, "UNSARE", "DEPCNT", "SOUNDG")  # what a newer survey replaces
LANES, CHANNELS = ("TSSLPT",), ("FAIRWY", "DRGARE")

# Each class below has the radius in metres that it is given where it is charted as a point.
UNKNOWN_RADIUS_M = 15.0
BUOYS = {  # they swing on their chains
    **_each("BOYCAR BOYINB BOYISD BOYLAT BOYSAW BOYSPP BOYWTW", 8),
    **{"LITFLT": 20.0, "LITVES": 60.0},
}
BEACONS = _each("BCNCAR BCNISD BCNLAT BCNSAW BCNSPP BCNWTW", 5)
# In the way unless the chart gives enough water over them.
SUNKEN = {**_each("SOUNDG UWTROC OBSTRN EXCNST", 15), **_each("WRECKS MARCUL", 30), "DEPCNT": 0.0}
# On or under the bed, so in the way only if the chart gives too little water over them.
LAID = _each("CBLSUB PIPSOL", 15)
# In the way unless the chart gives enough room under them.
OVERHEAD = _each("BRIDGE CBLOHD PIPOHD CONVYR", 15)
SOLID = {
    **_each("LNDARE OFSPLF OSPARE HULKES FSHFAC LOGPON PYLONS BUNSTA ICEARE RAPIDS WATFAL", 15),
    **_each("COALNE CANBNK RIVBNK LAKSHR SLCONS PONTON PILPNT MORFAC UNSARE WTWGAG", 3),
    **_each("FLODOC DRYDOC GRIDRN CAUSWY DAMCON DYKCON GATCON OILBAR FNCLNE", 3),
    **_each("BUISGL CRANES FORSTC LNDMRK SILTNK RUNWAY", 5),  # some stand in the water
    **BUOYS,
    **BEACONS,
}
RADIUS_M = SUNKEN | LAID | OVERHEAD | SOLID
CLASSES = frozenset((*DEPTH_AREAS, *LANES, *CHANNELS, *RADIUS_M))

_HARMLESS = {
    "limits, rules and names": """ACHARE ACHBRT ADMARE ARCSLN ASLXIS BERTHS BRGARE CBLARE CHKPNT
        COMARE CONZNE COSARE CTNARE CTSARE CUSZNE DISMAR DMPGRD EXEZNE FRPARE FSHGRD FSHZNE HRBARE
        HRBBSN HRBFAC ICNARE LG_SDM LG_VSP LKBSPT LNDRGN LOKARE LOKBSN MIPARE PILBOP PIPARE PRTARE
        RADLNE RADRNG RDOCAL RESARE SEAARE SMCFAC SPLARE SQUARE STSLNE TERMNL TESARE TISDGE TRNBSN
        VEHTRF WTWARE WTWPRF""",
    "routes": """DWRTCL DWRTPT FERYRT ISTZNE NAVLNE PRCARE RCRTCL RCTLPT RECTRC RTPLPT SUBTLN TSELNE
        TSEZNE TSSBND TSSCRS TSSRON TWRTPT WTWAXS""",
    "the water and its bed": """CANALS CURENT DOCARE LAKARE LOCMAG MAGVAR RIVERS SBDARE SNDWAV
        SPRING SWPARE TIDEWY TS_FEB TS_PAD TS_PNH TS_PRH TS_TIS TUNNEL T_HMON T_NHMN T_TIMS WATTUR
        WEDKLP""",
    # Their support is charted by itself, and may be a bridge with room under it.
    "carried by land or a structure": """AIRARE BUAARE CGUSTA CTRPNT DAYMAR FOGSIG LIGHTS LNDELV
        NOTMRK PRDARE RADRFL RADSTA RAILWY RDOSTA REFDMP RETRFL ROADWY RSCSTA RTPBCN SISTAT SISTAW
        SLOGRD SLOTOP TOPMAR VEGATN""",
}
_HARMLESS_NAMES = frozenset(" ".join(_HARMLESS.values()).split())

# The classes of Inland ENC that GDAL's own table lacks, by code.
INLAND_CODES = {
    **dict(enumerate(("curent", "hulkes", "ponton", "m_sdat", "m_vdat", "pipohd"), 17019)),
    17025: "flodoc",
    **dict(enumerate(("chkpnt", "bcnlat", "boylat", "cranes", "gatcon", "slcons"), 17027)),
    **{17033: "uwtroc", 17034: "convyr", 18001: "lg_sdm", 18002: "lg_vsp"},
    **dict(enumerate(("wtware", "wtwgag", "tisdge", "vehtrf", "excnst"), 17066)),
}


def is_harmless(name: str) -> bool:
    """Whether a class is known to put nothing in the water. The prefixes mark notes on the data."""
    return name in _HARMLESS_NAMES or name.startswith(("M_", "C_", "$", "DSID"))
