import numpy as np
import pytest

from model.data.io.reading import read_text
from model.data.table import Mark
from tests.tables import FLATS

VALUES = np.array(FLATS, float)


def lines(rows, label=""):
    return [f"{label and f'{label} {at},'}{','.join(f'{value:.6g}' for value in row)}" for at, row in enumerate(rows)]


def totals(*rows):
    return read_text("\n".join(rows)).rows_marked(Mark.TOTAL).tolist()


@pytest.mark.parametrize("statistics", [(np.sum, np.mean), (np.mean, np.sum), (np.mean, np.std, np.min, np.max)])
def test_statistics_under_the_data_need_no_labels(statistics):
    rows = lines([*VALUES, *(statistic(VALUES, axis=0) for statistic in statistics)])
    assert totals("area,floor,price", *rows) == list(range(8, 8 + len(statistics)))


def test_totals_of_groups_and_of_the_whole_need_no_telling_name():
    first, second, whole = VALUES[:3], VALUES[3:], VALUES.sum(axis=0)
    header = "name,area,floor,price"
    assert totals(header, *lines([whole, *VALUES], "place")) == [0]
    assert totals(header, *lines([whole, first.sum(axis=0), *first, second.sum(axis=0), *second], "p")) == [0, 1, 5]
    assert totals(header, *lines([*first, first.sum(axis=0), *second, second.sum(axis=0), whole], "p")) == [3, 9, 10]
    assert totals(header, "全　国,90,9,1600", *lines(VALUES, "place")) == [0]


def test_a_row_that_adds_some_others_up_by_chance_is_data():
    assert totals("name,x,y", *lines([[x, 2 * x] for x in (10, 20, 30, 40, 50, 60)], "row")) == []


def test_random_small_whole_numbers_are_never_totals():
    generator = np.random.default_rng(1)
    for _ in range(150):
        rows = generator.integers(1, 8, (generator.integers(5, 12), 2))
        assert totals("name,x,y", *lines(rows, "row")) == []


@pytest.mark.parametrize("first", ["Blank", "Std 1"])
@pytest.mark.parametrize("word", ["Std", "SD", "Max", "Count", "Mean"])
def test_numbered_names_that_begin_with_a_statistics_word_are_data(first, word):
    rows = [f"{word} {at},{at * 2},{at * at / 10 + 0.3}" for at in range(2, 8)]
    table = read_text("\n".join(["name,x,y", f"{first},0,0.1", *rows, "river,,0.4", "well,,0.9"]))
    assert not table.marks.any()


STATES = "state,income,spend\nIA,54,33\nMN,66,41\nMT,50,29\nND,52,31\nNE,55,34\n"
GROUPS = "sex,year,people,jobs\n" + "".join(
    f"{sex},{year},{people + year % 7},{jobs + year % 5}\n"
    for sex, people, jobs in (("Female", 510, 230), ("Male", 480, 260))
    for year in (2020, 2021, 2022)
)
PUPILS = "name,hours,score\nAnn,2,59\nBob,5,72\nCat,3,63\nDan,8,78\nEve,6,77\nFay,9,87\nGus,1,55\nJoy,10,91\n"
MEAN = "Average,5.5,72.75\n"
SUMMED = {
    "the highest and the lowest": (PUPILS + MEAN + "Highest,10,91\nLowest,1,55\n", [8, 9, 10]),
    "the same above the mean": (PUPILS + "Highest score,10,91\nLowest score,1,55\n" + MEAN, [8, 9, 10]),
    "the same alone": (PUPILS + "High,10,91\nLow,1,55\n", [8, 9]),
    "the same at the top": (PUPILS.replace("Ann", "Best,10,91\nWorst,1,55\nAnn"), [0, 1]),
    "the same, partly out of date": (PUPILS + "Average,5.6,73.9\nHighest,10,95\nLowest,1,55\n", [8, 9, 10]),
    "the same in another language": (PUPILS + MEAN + "Höchstwert,10,91\nTiefstwert,1,55\n", [8, 9, 10]),
    "full marks": (PUPILS.replace("Ann", "  Points Possible,10,100\nAnn") + MEAN, [0, 9]),
    "full marks in Chinese": (PUPILS.replace("Ann", "满分,10,100\nAnn"), [0]),
    "statistics that are not checked": (PUPILS + MEAN + "%RSD,59.9,17.8\n及格人数,8,6\n", [8, 9, 10]),
    "a count within a list": (PUPILS + "平均分,5.5,72.75\n人数,8,8\n极差,9,36\n", [8, 9, 10]),
    "an unknown name within a list": (PUPILS + MEAN + "Target,6,70\nMax,10,91\n", [8, 9, 10]),
    "an unknown name and odd numbers under a list": (PUPILS + MEAN + "Max,10,91\nGini,0.3,0.1\n", [8, 9, 10]),
    "a pupil added under a list": (PUPILS + MEAN + "Max,10,91\nZed,4,66\n", [8, 9]),
    "a small last group": (PUPILS + "A total,44,582\nYan,3,60\nZed,4,66\nB total,7,126\nTotal,51,708\n", [8, 11, 12]),
    "doses called Low and High": (STATES + "Low,20,11\nHigh,90,70\n", []),
    "the same above their total": (STATES + "Low,20,11\nHigh,90,70\nTotal,387,249\n", [7]),
    "fifths under their total": ("k,x,y\nAll,150,91\nLowest,10,7\nb,20,15\nc,30,16\nd,40,22\nHighest,50,31\n", [0]),
    "a category called High": ("k,x,y\n" + "Low,1,5\nMid,2,7\nHigh,3,9\n" * 4, []),
    "a total": (STATES + "Total,277,168\n", [5]),
    "a total at the top": (STATES.replace("IA", "All,277,168\nIA"), [0]),
    "a total that is out of date": (STATES + "Total,301,190\n", [5]),
    "a total with a rate that does not add up": (STATES + "TOTAL:,277,33.9\n", [5]),
    "a total with no label": (STATES + ",277,168\n", [5]),
    "the same with one cell changed since": (STATES.replace("41", "47") + ",277,168\n", [5]),
    "a mean and a deviation": (STATES + "Average,55.4,33.6\nSD,6.23,4.56\n", [5, 6]),
    "the same, out of date": (STATES + "Average,58,36\nSD,8.1,5.2\n", [5, 6]),
    "South Dakota above a total": (STATES + "SD,71,40\nTotal,348,208\n", [6]),
    "a row added under the total": (STATES + "Total,277,168\nWY,61,35\n", [5]),
    "subtotals": ("k,x,y\na,12,30\nb,15,41\nTotal,27,71\nc,9,22\nd,20,35\ne,4,8\nTotal,33,65\n", [2, 6]),
    "named subtotals": ("k,x,y\na,12,30\nb,15,41\nEast total,27,71\nc,9,22\nd,20,35\nWest total,29,57\n", [2, 5]),
    "subtotals far from their parts": (
        GROUPS + "Total,2020,998,490\nTotal,2021,1000,492\nTotal,2022,1002,494\n",
        [6, 7, 8],
    ),
    "a sum of a line with an intercept": ("x,y\n1,7\n2,9\n3,11\n4,13\n5,15\n6,17\n21,72\n", [6]),
    "an outdated mean beside a code": (
        "n,a,b,c\nA,3,16,71\nB,4,17,-999\nC,2,18,88\nD,5,15,69\nMean,3.6,16.4,76\n",
        [4],
    ),
    "a line of spaces above a total": (STATES + "   \nTotal,277,168\n", [6]),
    "an average in other units above a total": (
        "rank,team,x,y\n1,A,3,16\n2,B,4,17\n3,C,2,18\n4,D,5,15\n,Avg Team,31.5,148.5\n,League Total,126,594\n",
        [4, 5],
    ),
    "South Dakota": (STATES + "SD,71,40\n", []),
    "a grade called Average": (STATES + "Average,60,37\n", []),
    "a company called Total, last": (STATES + "Total,70,45\n", []),
    "the same, first": (STATES.replace("IA", "Total"), []),
    "the same in the middle, and the largest": (STATES.replace("MT,50,29", "Total,250,190"), []),
    "a kind of surgery": ("kind,age,days\n" + "Partial,50,3\nTotal,61,5\nPartial,47,2\nTotal,70,8\n" * 3, []),
    "the same in blocks": ("kind,age,days\nPartial,50,3\nPartial,47,2\nTotal,61,5\nTotal,70,8\nTotal,64,6\n", []),
    "Max and Min, who are people": (STATES + "Max,53,30\nMin,62,38\n", []),
    "a top standard": ("tube,dose,area\nA,5,412\nB,10,818\nC,15,1236\nD,20,1631\nE,50,4099\n", []),
    "the same, first and exact": ("tube,dose,area\nE,50,100\nD,20,40\nC,15,30\nB,10,20\nA,5,10\n", []),
    "the same with no labels": ("dose,a\n0,0\n10,0.101\n20,0.198\n30,0.303\n40,0.399\n100,1.001\n", []),
    "the same on a curve that flattens": ("dose,a\n0,0.02\n10,0.11\n20,0.2\n30,0.29\n40,0.38\n100,0.85\n", []),
}


@pytest.mark.parametrize(("text", "rows"), SUMMED.values(), ids=SUMMED)
def test_a_row_is_a_total_only_where_its_name_and_its_numbers_agree(text, rows):
    assert totals(text) == rows


def test_a_row_that_stays_in_under_a_list_of_statistics_is_in_doubt():
    assert read_text(PUPILS + MEAN + "Max,10,91\nZed,4,66\n").may_be_totals == (10,)
    assert read_text(STATES + "Low,20,11\nHigh,90,70\n").may_be_totals == ()


@pytest.mark.parametrize("adds_up", [True, False])
def test_a_long_tables_rows_called_total_are_judged_by_their_numbers_too(adds_up):
    groups = np.random.default_rng(0).integers(10, 90, (1500, 3, 2))
    if adds_up:
        groups[:, 2] = groups[:, :2].sum(axis=1)
    rows = (f"{name},{x},{y}" for group in groups for name, (x, y) in zip(["Hip", "Knee", "Total"], group, strict=True))
    assert totals("kind,x,y", *rows) == (list(range(2, 4500, 3)) if adds_up else [])


@pytest.mark.parametrize("label", ["Total", "Average", "SD", "Max", "Median"])
def test_an_ordinary_row_with_a_statistics_name_is_hardly_ever_lost(label):
    generator, lost = np.random.default_rng(2), 0
    for _ in range(60):
        *rows, last = generator.normal(50, 12, (generator.integers(6, 20), 2)).round(1)
        lost += len(totals("name,x,y", *lines(rows, "row"), f"{label},{last[0]},{last[1]}"))
    assert lost <= 1


def test_a_team_called_sd_is_data_to_the_end_of_a_long_table():
    hits = [*np.random.default_rng(0).integers(0, 200, 1200), *[0] * 30]
    rows = (f"player {at},{['SD', 'NY', 'LA'][at % 3]},{count},{count // 4}" for at, count in enumerate(hits))
    assert totals("name,team,hits,runs", *rows) == []
