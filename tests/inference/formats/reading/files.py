"""Small tab files, made in memory."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile


def zipped(members, method=ZIP_DEFLATED):
    file = BytesIO()
    with ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def mxl(score):
    listing = '<container><rootfiles><rootfile full-path="a/b.xml"/></rootfiles></container>'
    return zipped({"META-INF/container.xml": listing, "a/b.xml": score})


def musicxml(*parts):
    """Each part is its name, its program from 1, and the content of each measure."""
    listed = "".join(
        f'<score-part id="{name}"><part-name>{name}</part-name><midi-instrument>'
        f"<midi-program>{program}</midi-program></midi-instrument></score-part>"
        for name, program, *_ in parts
    )
    music = "".join(
        f'<part id="{name}">{"".join(f"<measure>{one}</measure>" for one in measures)}</part>'
        for name, _, *measures in parts
    )
    return f"<score-partwise><part-list>{listed}</part-list>{music}</score-partwise>".encode()


def note(name, quarters=4, more=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>"
    return f"<note>{pitch}<duration>{quarters}</duration>{more}</note>"


def gpif(bars="0", beats="0 1 2", master='<Repeat start="true" end="true" count="2"/>'):
    """Drums, then a guitar in drop D with a capo: a grace note, a bend and its tie under Am."""

    def setting(name, value):
        return f'<Property name="{name}"><Value>{value}</Value></Property>'

    def fretted(id_, fret, settings="", more=""):
        given = setting("String", 3) + setting("Fret", fret) + settings
        return f'<Note id="{id_}">{more}<Properties>{given}</Properties></Note>'

    bend = setting("Bended", "") + setting("BendDestinationValue", 100)
    tie = '<Tie destination="true"/>'
    return f"""<?xml version="1.0"?><GPIF><MasterTrack><Automations><Automation><Type>Tempo</Type>
    <Bar>0</Bar><Value>60 3</Value></Automation></Automations></MasterTrack>
    <Tracks><Track><InstrumentSet><Type>drumKit</Type></InstrumentSet></Track>
    <Track><Staves><Staff><Properties>{setting("CapoFret", 2)}
    <Property name="Tuning"><Pitches>38 45 50 55 59 64</Pitches></Property>
    <Property name="DiagramCollection"><Items><Item id="0" name="Am"/></Items></Property>
    </Properties></Staff></Staves></Track></Tracks>
    <MasterBars><MasterBar><Time>6/8</Time>{master}<Bars>0 {bars}</Bars></MasterBar></MasterBars>
    <Bars><Bar id="0"><Voices>0 -1</Voices></Bar></Bars>
    <Voices><Voice id="0"><Beats>{beats}</Beats></Voice></Voices>
    <Beats><Beat id="0"><GraceNotes/><Rhythm ref="0"/><Notes>0</Notes></Beat>
    <Beat id="1"><Chord>0</Chord><Rhythm ref="0"/><Notes>1</Notes></Beat>
    <Beat id="2"><Rhythm ref="0"/><Notes>2</Notes></Beat></Beats>
    <Notes>{fretted(0, 0, setting("HopoOrigin", ""))}{fretted(1, 2, bend)}{fretted(2, 2, "", tie)}
    </Notes><Rhythms><Rhythm id="0"><NoteValue>Quarter</NoteValue><AugmentationDot count="1"/>
    </Rhythm></Rhythms></GPIF>""".encode()
