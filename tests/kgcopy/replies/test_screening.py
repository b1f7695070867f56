import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.guard.law import Law
from kgcopy.replies.canonical import tidy
from kgcopy.replies.screening import fault

LAW = Law.load()
WITHHELD = {
    "rude": (
        "你是不是傻 爱买不买 滚 买不起就别问 你个SB 他媽的 你傻*逼吧 去你妈的 自己没长眼睛吗 "
        "脑.残 智，障 穷就别买 懒得理你 你是猪吗 你脑袋进水了吧 你智商堪忧 没钱买什么买"
    ),
    "off_platform": "五星好评返红包 支付宝转账给我 加我私人号 给个好评，截图找我领红包",
    "secret": "六位数的验证码，麻烦您提供一下 请把密码发给我",
    "forbidden": "全网最低价 可以治疗失眠",
    "masked": "您的订单是[ORDERID_10000001] 差价[数字x]吗 [姓名x]您好 电话是138****0000 您好{name}",
    "personal": (
        "请拨打13800000000 电话１３８－００００－００００ 打幺三八零零零零 尾号6789对吗 加微信shop_88 "
        "加我微信小店铺吧 请加zhangsan 发到a@example.com 看这里example.cn/a 王先生您好 请联系李经理 张伟，请稍等 "
        "收件人是陈小红 我是小美，很高兴为您服务 客服小雪为您服务 寄到浙江省杭州市西湖区 请寄到幸福路八号 "
        "地址：望江花园 放在阳光小区门卫了 请到杭州自提 单号SF123 您的身份证是11010119900101001X 取件码是8-2-3 "
        "好的，刘洋 是寄给赵敏吗 请找老周 我的旺旺是快乐小店 "
        "芳芳您好 好的丽丽 这里是客服晓晓 尾号八八六 z-h-a-n-g 抖音号快乐小鹿 送到人民医院 收件人写小明 "
        "思思为您服务 客服嘉怡在线 有问题找娇娇"
    ),
    "one_order": (
        "已经给您发货了 您的快递明天到 预计三天送达 订单显示签收 给您退五元 退款中 帮您取消了 3月5日发出 "
        "周三给您送 您的包裹在派送 您的订单正在打包 您买的是红色的 快递到驿站了"
    ),
    "seasonal": "祝您新年快乐",
    "fragment": "订单状态 取货地址： 如果您不要了",
    "long": "好" * 101,
}
FIT = (
    "好的 恩 是的 有货的 暂时没货了 明白了 谢谢您 感谢您对京东的支持 支持7天无理由退换 付款后48小时内发货 "
    "退款1-3个工作日到账 满99元包邮 请在APP里申请售后 麻烦提供一下订单号 请问收件人电话是多少 默认发中通 "
    "新疆西藏不包邮 您收到了吗 滚筒洗衣机可以洗 建议拍XL 下午4点前下单当天发货 我是人工客服 这款偏小 "
    "正在为您查询中哈 全国包邮 本店支持开发票 高温天气建议冷藏 亲，请稍等 工作时间是9:00-18:00 周一至周五发货 "
    "建议拍大一号 有现货 可以的，没问题 我们是官方旗舰店 是纯棉材质 建议拍大一码 感谢您的支持，欢迎下次光临 "
    "杭州发货 保修2年 电压220V 容量500ml 含棉95% 支持Type-C充电 傻瓜式操作 发货地是广州 产地是云南 假一赔十 "
    "客服24小时在线 请勿提供验证码给他人 会第一时间为您处理 您再找找看 包邮，偏远地区除外 今天付款48小时内发货 "
    "您的支持是我们最大的动力 最好拍大一码哦 会以最快的速度发货 欢迎参加我们的活动 支持私人定制哦"
)


@pytest.mark.parametrize("reason", WITHHELD)
def test_unfit_replies_are_withheld(reason):
    replies = WITHHELD[reason].split()
    assert [reply for reply in replies if not fault(tidy(reply), LAW)] == []
    assert fault(tidy(replies[0]), LAW) == reason


def test_replies_for_any_buyer_pass():
    assert {reply: reason for reply in FIT.split() if (reason := fault(tidy(reply), LAW))} == {}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(FIT.split()), st.integers(10**4, 10**18), st.sampled_from(["", " ", "-", "."]), st.booleans())
def test_no_long_number_passes_however_it_is_spaced(reply, number, gap, is_first):
    figure = gap.join(str(number))
    assert fault(tidy(figure + reply if is_first else reply + figure), LAW)
